import java.io.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import java.util.spi.ToolProvider;
import java.util.stream.*;

/**
 * Runs javac again and again, each time as a new task in an emptied folder. It runs nothing that it compiles.
 * The messages are described in mod.rs.
 */
public class CompileServer {
    static final DataInputStream IN = new DataInputStream(new BufferedInputStream(System.in));
    static final DataOutputStream OUT = new DataOutputStream(new BufferedOutputStream(System.out));
    static final Path HERE = Paths.get(".");

    public static void main(String[] unused) throws IOException {
        ToolProvider javac = ToolProvider.findFirst("javac").get();
        while (true) {
            String[] arguments = receive().stream().map(CompileServer::text).toArray(String[]::new);
            place(receive());
            StringWriter said = new StringWriter();
            int code = javac.run(new PrintWriter(said), new PrintWriter(said), arguments);
            List<byte[]> classes = takeClasses();
            send(Arrays.asList(bytes(code), bytes(said)));
            send(classes);
        }
    }

    static void place(List<byte[]> files) throws IOException {
        for (int index = 0; index < files.size(); index += 2) {
            Path path = HERE.resolve(text(files.get(index)));
            Files.createDirectories(path.getParent());
            Files.write(path, files.get(index + 1));
        }
    }

    /** Leaves the folder empty. */
    static List<byte[]> takeClasses() throws IOException {
        List<Path> childrenFirst;
        try (Stream<Path> paths = Files.walk(HERE)) {
            childrenFirst = paths.skip(1).sorted(Comparator.reverseOrder()).collect(Collectors.toList());
        }
        List<byte[]> classes = new ArrayList<>();
        for (Path path : childrenFirst) {
            if (Files.isRegularFile(path) && !path.toString().endsWith(".java")) {
                classes.add(bytes(HERE.relativize(path)));
                classes.add(Files.readAllBytes(path));
            }
            Files.delete(path);
        }
        return classes;
    }

    static List<byte[]> receive() throws IOException {
        List<byte[]> items = new ArrayList<>();
        for (int left = IN.readInt(); left > 0; left--) {
            byte[] item = new byte[IN.readInt()];
            IN.readFully(item);
            items.add(item);
        }
        return items;
    }

    static void send(List<byte[]> items) throws IOException {
        OUT.writeInt(items.size());
        for (byte[] item : items) {
            OUT.writeInt(item.length);
            OUT.write(item);
        }
        OUT.flush();
    }

    static String text(byte[] bytes) {
        return new String(bytes, StandardCharsets.UTF_8);
    }

    static byte[] bytes(Object value) {
        return value.toString().getBytes(StandardCharsets.UTF_8);
    }
}
