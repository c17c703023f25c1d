import java.io.IOException;
import java.util.*;

import org.junit.platform.engine.*;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.*;
import org.junit.platform.launcher.core.*;

/** Runs tests on the JUnit Platform, and tells the judge of each. A test's id is the platform's own. */
public final class JudgeJUnit5 implements TestExecutionListener {
    private final JudgeEvents events;
    private TestPlan plan;

    private JudgeJUnit5(JudgeEvents events) {
        this.events = events;
    }

    public static void main(String[] arguments) throws IOException {
        JudgeEvents events = new JudgeEvents(arguments);
        // Engines and listeners are found now, while nothing of the solution's is on the class path.
        Launcher launcher = LauncherFactory.create();
        // Discovery loads much of the framework, which is no test's time.
        launcher.execute(request(Collections.singletonList(DiscoverySelectors.selectClass(Object.class))));
        events.begin("");
        List<DiscoverySelector> selectors = new ArrayList<>();
        List<Class<?>> classes = events.loadTests();
        if (events.wanted.isEmpty()) {
            classes.forEach(type -> selectors.add(DiscoverySelectors.selectClass(type)));
        }
        for (String id : events.wanted) {
            // The class of a test may have failed to compile.
            String owner = UniqueId.parse(id).getSegments().get(1).getValue();
            if (classes.stream().anyMatch(type -> type.getName().equals(owner))) {
                selectors.add(DiscoverySelectors.selectUniqueId(id));
            }
        }
        launcher.execute(request(selectors), new JudgeJUnit5(events));
        events.finish();
    }

    private static LauncherDiscoveryRequest request(List<? extends DiscoverySelector> selectors) {
        // A junit-platform.properties could come from the hand-in.
        return LauncherDiscoveryRequestBuilder.request().enableImplicitConfigurationParameters(false).selectors(selectors).build();
    }

    @Override
    public void testPlanExecutionStarted(TestPlan plan) {
        this.plan = plan;
    }

    @Override
    public void executionStarted(TestIdentifier node) {
        events.begin(node.getUniqueId());
    }

    @Override
    public void executionSkipped(TestIdentifier node, String reason) {
        events.end(node.getUniqueId(), nameOf(node), "skipped", null);
    }

    @Override
    public void executionFinished(TestIdentifier node, TestExecutionResult result) {
        events.description = descriptionOf(node);
        if (result.getStatus() == TestExecutionResult.Status.FAILED) {
            events.fail(node.getUniqueId(), nameOf(node), result.getThrowable().orElse(new AssertionError()));
        } else {
            boolean isPassed = result.getStatus() == TestExecutionResult.Status.SUCCESSFUL;
            events.end(node.getUniqueId(), nameOf(node), isPassed ? "passed" : "skipped", null);
        }
    }

    /** The display names of the test and of its method, but for the one that JUnit makes up from the method's name. */
    private String descriptionOf(TestIdentifier test) {
        Deque<String> names = new ArrayDeque<>();
        for (TestIdentifier node = test; node != null; node = plan.getParent(node).orElse(null)) {
            Object source = node.getSource().orElse(null);
            if (source instanceof MethodSource && !node.getDisplayName().startsWith(((MethodSource) source).getMethodName() + "(")) {
                names.addFirst(node.getDisplayName());
            }
        }
        return names.isEmpty() ? null : String.join(" ", names);
    }

    /** The class, the method and the number of the invocation. A display name may hold a hidden test's data. */
    private String nameOf(TestIdentifier test) {
        if (!test.isTest()) {
            return null;
        }
        StringBuilder numbers = new StringBuilder();
        for (UniqueId.Segment segment : UniqueId.parse(test.getUniqueId()).getSegments()) {
            if (segment.getValue().matches("#\\d+")) {
                numbers.append('[').append(segment.getValue().substring(1)).append(']');
            }
        }
        for (TestIdentifier node = test; node != null; node = plan.getParent(node).orElse(null)) {
            if (node.getSource().orElse(null) instanceof MethodSource) {
                MethodSource method = (MethodSource) node.getSource().get();
                String type = method.getClassName().substring(method.getClassName().lastIndexOf('.') + 1);
                return type.replace('$', '/') + "/" + method.getMethodName() + numbers;
            }
        }
        return test.getLegacyReportingName();
    }
}
