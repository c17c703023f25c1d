import java.io.*;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.util.*;

/**
 * What the drivers of JUnit share: the plan that the judge sends, and the events that go back. The arguments are the
 * class path of the tests and the solution, and then the classes that may hold tests.
 */
final class JudgeEvents {
    private static final int MOST_FRAMES = 12;
    private static final int MOST_CHARACTERS = 4000;

    /** With none, every test is run. */
    final Set<String> wanted = new LinkedHashSet<>();
    /** Of the test that ends next, if it has one. */
    String description;
    private final List<String> arguments;
    private final String token;
    private final OutputStream events = new FileOutputStream(FileDescriptor.out);
    private final ThreadMXBean clock = ManagementFactory.getThreadMXBean();
    private long cpuAtStart;
    private long wallAtStart;

    /** Takes the standard streams for itself, before any of the solution's code can read or write them. */
    JudgeEvents(String[] arguments) throws IOException {
        this.arguments = Arrays.asList(arguments);
        try (BufferedReader plan = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8))) {
            token = plan.readLine();
            plan.lines().forEach(wanted::add);
        }
        System.setIn(new ByteArrayInputStream(new byte[0]));
        System.setOut(System.err);
    }

    /** The solution gets a class loader of its own, so that no class of it can stand in for the framework. */
    List<Class<?>> loadTests() throws IOException {
        List<URL> places = new ArrayList<>();
        for (String place : arguments.get(0).split(File.pathSeparator)) {
            places.add(new File(place).toURI().toURL());
        }
        ClassLoader loader = new URLClassLoader(places.toArray(new URL[0]), JudgeEvents.class.getClassLoader());
        loader.setDefaultAssertionStatus(true);
        Thread.currentThread().setContextClassLoader(loader);
        List<Class<?>> classes = new ArrayList<>();
        for (String name : arguments.subList(1, arguments.size())) {
            try {
                classes.add(Class.forName(name, false, loader));
            } catch (ClassNotFoundException error) {
                throw new IOException(error);
            }
        }
        return classes;
    }

    /** Threads that the solution left running must not hold up the end. */
    void finish() {
        end("", null, "passed", null);
        Runtime.getRuntime().halt(0);
    }

    synchronized void begin(String id) {
        send("\"event\":\"begin\",\"id\":" + json(id));
        cpuAtStart = clock.getCurrentThreadCpuTime();
        wallAtStart = System.nanoTime();
    }

    void fail(String id, String name, Throwable error) {
        boolean isTimeout = error.getClass().getSimpleName().matches("TestTimedOutException|TimeoutException")
            || (error instanceof AssertionError && String.valueOf(error.getMessage()).contains("execution timed out"));
        end(id, name, isTimeout ? "timed-out" : error instanceof AssertionError ? "failed" : "crashed", error);
        if (isTimeout) {
            // The framework cannot stop the thread, whose time would count against every later test.
            Runtime.getRuntime().halt(0);
        }
    }

    /** Only a test has a name. What has none is a class or a method, whose failure is that of all its tests. */
    synchronized void end(String id, String name, String status, Throwable error) {
        // A method that does not compile leaves this behind, even for a test that expects an error.
        String uncompiled = System.clearProperty("judge.uncompiled");
        if (uncompiled != null) {
            status = "uncompiled";
        }
        StringBuilder event = new StringBuilder("\"event\":\"end\",\"id\":").append(json(id));
        event.append(",\"name\":").append(json(name)).append(",\"status\":").append(json(status));
        event.append(",\"cpu\":").append(Math.max(0, clock.getCurrentThreadCpuTime() - cpuAtStart) / 1e9);
        event.append(",\"wall\":").append((System.nanoTime() - wallAtStart) / 1e9);
        event.append(",\"description\":").append(json(name == null ? null : description));
        if (uncompiled != null) {
            String[] parts = uncompiled.split("\n", 2);
            event.append(",\"message\":").append(json(parts[0])).append(",\"trace\":").append(json(parts[1]));
        } else if (error != null) {
            boolean isPlain = error instanceof AssertionError && error.getMessage() != null;
            event.append(",\"message\":").append(json(cut(isPlain ? error.getMessage() : error.toString())));
            event.append(",\"trace\":").append(json(trace(error)));
        }
        send(event.toString());
    }

    /** As the runtime would print it, without the framework's frames. */
    private static String trace(Throwable error) {
        StringBuilder text = new StringBuilder("Exception in thread \"main\" ");
        for (int depth = 0; error != null && depth < 4; error = error.getCause(), depth++) {
            text.append(depth > 0 ? "Caused by: " : "").append(cut(error.toString())).append('\n');
            Arrays.stream(error.getStackTrace())
                .filter(frame -> !frame.getClassName().matches("(org\\.junit|junit|org\\.hamcrest|java|jdk|sun)\\..*|Judge.*"))
                .limit(MOST_FRAMES)
                .forEach(frame -> text.append("\tat ").append(frame).append('\n'));
        }
        return text.toString();
    }

    private static String cut(String text) {
        return text.substring(0, Math.min(text.length(), MOST_CHARACTERS));
    }

    private static String json(String text) {
        if (text == null) {
            return "null";
        }
        StringBuilder quoted = new StringBuilder("\"");
        for (char letter : text.toCharArray()) {
            if (letter < ' ' || letter == '"' || letter == '\\') {
                quoted.append("\\u").append(Integer.toHexString(0x10000 + letter).substring(1));
            } else {
                quoted.append(letter);
            }
        }
        return quoted.append('"').toString();
    }

    private void send(String fields) {
        try {
            events.write(("\n" + token + " {" + fields + "}\n").getBytes(StandardCharsets.UTF_8));
        } catch (IOException error) {
            Runtime.getRuntime().halt(1);
        }
    }
}
