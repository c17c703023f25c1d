import java.io.*;
import java.math.*;
import java.text.DecimalFormat;
import java.util.*;
import java.util.stream.*;

/** Uses what students' programs commonly use, so that the classes it loads can be archived. */
public class Sample {
    public static void main(String[] arguments) throws IOException {
        PrintWriter out = new PrintWriter(new BufferedWriter(new OutputStreamWriter(System.out)));
        read(out);
        format(out);
        collect(out);
        out.close();
    }

    static void read(PrintWriter out) throws IOException {
        out.println(new Scanner(System.in).hasNextLine());
        out.println(new BufferedReader(new InputStreamReader(System.in)).readLine());
        Scanner words = new Scanner("1 2 word\nline\n3\n");
        out.println(words.nextInt() + words.nextLong() + words.next() + words.nextLine() + words.nextLine());
        out.println(words.nextDouble());
        out.println(Integer.parseInt(new StringTokenizer("4 5").nextToken()) + Double.parseDouble("0.5"));
        out.println(new StreamTokenizer(new StringReader("6")).nextToken());
        out.println(String.join(",", " a  b ".trim().split("\\s+")).replaceAll("[a-z]", "c").matches("c.*"));
    }

    static void format(PrintWriter out) {
        int whole = new Random(1).nextInt(9);
        long large = whole;
        double half = whole / 2.0;
        String word = new StringBuilder("word").reverse().toString();
        char letter = word.charAt(0);
        out.printf("%d %5s %.2f %c%n", whole, word, half, letter);
        out.println(new DecimalFormat("0.00").format(half));
        out.println(BigInteger.TEN.pow(30).add(BigInteger.ONE));
        out.println(new BigDecimal("1.25").setScale(1, RoundingMode.HALF_UP));
        // Each shape of concatenation is linked by classes of its own.
        String[] lines = {
            "a" + whole, "a" + large, "a" + half, "a" + word, "a" + letter,
            whole + " " + whole, large + " " + large, word + " " + word, word + " " + whole, whole + " " + word,
            "a" + whole + " " + large, "a" + word + " " + half, whole + " " + whole + " " + whole,
        };
        out.println(Arrays.toString(lines));
    }

    static void collect(PrintWriter out) {
        int[] numbers = {3, 1, 2};
        Arrays.sort(numbers);
        List<Integer> list = Arrays.stream(numbers).boxed().collect(Collectors.toList());
        list.sort(Comparator.comparingInt(number -> -number));
        Collections.sort(list, (left, right) -> left - right);
        out.println(list.stream().filter(number -> number > 1).map(String::valueOf).collect(Collectors.joining(" ")));
        out.println(Arrays.stream("1 2".split(" ")).mapToInt(Integer::parseInt).sum());
        List<Collection<Integer>> collections = Arrays.asList(
            new LinkedList<>(), new ArrayDeque<>(), new PriorityQueue<>(), new Stack<>(), new HashSet<>(), new TreeSet<>());
        for (Collection<Integer> collection : collections) {
            collection.addAll(list);
            out.println(collection);
        }
        List<Map<String, Integer>> maps = Arrays.asList(new HashMap<>(), new TreeMap<>(), new LinkedHashMap<>());
        for (Map<String, Integer> map : maps) {
            map.merge("key", 1, Integer::sum);
            out.println(map);
        }
    }
}
