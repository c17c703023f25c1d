import java.util.Locale;
import java.util.Scanner;

public class Main {
    public static void main(String[] args) {
        Scanner in = new Scanner(System.in);
        int n = in.nextInt();
        long total = 0, best = Long.MIN_VALUE;
        for (int i = 0; i < n; i++) {
            long value = in.nextLong();
            total += value;
            best = Math.max(best, value);
        }
        System.out.println(best);
        System.out.println(String.format(Locale.ROOT, "%.2f", (double) total / n));
    }
}
