// Takes SEED and SIZE (1 to 100), and prints one input: the same for the same arguments.
import java.util.SplittableRandom;

public class Generator {
    public static void main(String[] args) {
        SplittableRandom random = new SplittableRandom(Long.parseLong(args[0]));
        long size = Long.parseLong(args[1]), top = 10 * size * size * size * size;
        System.out.println(random.nextLong(top + 1) + " " + random.nextLong(top + 1));
    }
}
