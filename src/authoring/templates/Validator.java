// Reads an input, and exits with 0 only if it is valid.
import java.util.Scanner;

public class Validator {
    static Scanner in = new Scanner(System.in);

    static boolean readNumber(long low, long high) {
        if (!in.hasNextLong()) return false;
        long number = in.nextLong();
        return low <= number && number <= high;
    }

    public static void main(String[] args) {
        if (readNumber(0, 1_000_000_000) && readNumber(0, 1_000_000_000) && !in.hasNext()) return;
        System.err.println("expected two numbers from 0 to 1000000000");
        System.exit(1);
    }
}
