// Opens a new reader for each case. The first has buffered the input, so the second finds nothing.
import java.util.ArrayDeque;
import java.util.Scanner;

public class ReaderPerCase {
    static boolean winnable(int[] value, int[][] doors) {
        int n = value.length;
        int[] best = new int[n];
        best[0] = 100;
        for (int round = 0; round < n; round++) relax(value, doors, best);
        // A room that still gains lies on a gaining cycle or behind one, and so does all that it leads to.
        ArrayDeque<Integer> endless = relax(value, doors, best);
        boolean[] seen = new boolean[n];
        while (!endless.isEmpty()) {
            int room = endless.pop();
            if (seen[room]) continue;
            seen[room] = true;
            for (int to : doors[room]) endless.push(to);
        }
        return seen[n - 1] || best[n - 1] > 0;
    }

    static ArrayDeque<Integer> relax(int[] value, int[][] doors, int[] best) {
        ArrayDeque<Integer> gained = new ArrayDeque<>();
        for (int from = 0; from < best.length; from++)
            for (int to : doors[from])
                if (best[from] > 0 && best[from] + value[to] > best[to]) {
                    best[to] = best[from] + value[to];
                    gained.push(to);
                }
        return gained;
    }

    public static void main(String[] args) {
        while (true) {
            Scanner in = new Scanner(System.in);
            int n = in.nextInt();
            if (n == -1) break;
            int[] value = new int[n];
            int[][] doors = new int[n][];
            for (int room = 0; room < n; room++) {
                value[room] = in.nextInt();
                doors[room] = new int[in.nextInt()];
                for (int door = 0; door < doors[room].length; door++) doors[room][door] = in.nextInt() - 1;
            }
            System.out.println(winnable(value, doors) ? "winnable" : "hopeless");
        }
    }
}
