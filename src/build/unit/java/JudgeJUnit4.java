import java.io.IOException;
import java.lang.reflect.Modifier;
import java.util.*;

import org.junit.runner.*;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.notification.*;

/** Runs tests under JUnit 4, and tells the judge of each. A test's id is its class and its method. */
public final class JudgeJUnit4 extends RunListener {
    private final JudgeEvents events;
    private final Class<?> type;
    private boolean isInTest;
    private boolean isSkipped;
    private Throwable error;

    private JudgeJUnit4(JudgeEvents events, Class<?> type) {
        this.events = events;
        this.type = type;
    }

    public static void main(String[] arguments) throws IOException {
        JudgeEvents events = new JudgeEvents(arguments);
        events.begin("");
        for (Class<?> type : events.loadTests()) {
            String prefix = type.getName() + "/";
            boolean isWanted = events.wanted.isEmpty() || events.wanted.stream().anyMatch(id -> id.startsWith(prefix));
            if (isWanted && holdsTests(type)) {
                new JudgeJUnit4(events, type).run();
            }
        }
        events.finish();
    }

    private static boolean holdsTests(Class<?> type) {
        if (Modifier.isAbstract(type.getModifiers()) || type.getName().contains("$")) {
            return false;
        }
        return type.isAnnotationPresent(RunWith.class)
            || junit.framework.TestCase.class.isAssignableFrom(type)
            || Arrays.stream(type.getMethods()).anyMatch(method -> method.isAnnotationPresent(org.junit.Test.class));
    }

    private void run() {
        events.begin(type.getName());
        JUnitCore core = new JUnitCore();
        core.addListener(this);
        core.run(Request.aClass(type).filterWith(new Filter() {
            @Override
            public boolean shouldRun(Description test) {
                return !test.isTest() || events.wanted.isEmpty() || events.wanted.contains(idOf(test));
            }

            @Override
            public String describe() {
                return "the tests that are left";
            }
        }));
        events.end(type.getName(), null, "passed", null);
    }

    private String idOf(Description test) {
        String nesting = test.getClassName().startsWith(type.getName() + "$")
            ? test.getClassName().substring(type.getName().length() + 1) + "/"
            : "";
        return type.getName() + "/" + nesting + String.valueOf(test.getMethodName()).replace('\n', ' ');
    }

    @Override
    public void testStarted(Description test) {
        isInTest = true;
        isSkipped = false;
        error = null;
        events.begin(idOf(test));
    }

    @Override
    public void testFailure(Failure failure) {
        // A class that cannot be set up is reported as a test of this name.
        if (!isInTest || "initializationError".equals(failure.getDescription().getMethodName())) {
            events.fail(type.getName(), null, failure.getException());
        }
        error = error == null ? failure.getException() : error;
    }

    @Override
    public void testAssumptionFailure(Failure failure) {
        isSkipped = true;
    }

    @Override
    public void testFinished(Description test) {
        isInTest = false;
        String name = type.getSimpleName() + idOf(test).substring(type.getName().length());
        if (error != null) {
            events.fail(idOf(test), name, error);
        } else {
            events.end(idOf(test), name, isSkipped ? "skipped" : "passed", null);
        }
    }
}
