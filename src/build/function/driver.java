// Calls a solution's method. A word after `@` is filled in for the problem.
// The solution's own classes may have any simple name, so the library's are imported one by one.
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;

class judge_driver {
    static final String[] TYPES = {@TYPES};
    static final String[] SPELLING = {@NOTATION};
    static final String OPEN = SPELLING[0], SEPARATOR = SPELLING[1], CLOSE = SPELLING[2], EMPTY = SPELLING[3],
            QUOTE = SPELLING[4], YES = SPELLING[5], NO = SPELLING[6];

    static String input;
    static int place;

    static char peek() {
        while (place < input.length() && " \t\r\n,".indexOf(input.charAt(place)) >= 0) place++;
        return place < input.length() ? input.charAt(place) : 0;
    }

    static String until(String ends, char close) {
        peek();
        int start = place;
        while (place < input.length() && ends.indexOf(input.charAt(place)) < 0 && input.charAt(place) != close) place++;
        return input.substring(start, place);
    }

    static String string(char close, boolean isLast) {
        if (peek() != '"') return isLast ? until("\n", close).trim() : until(close == 0 ? " \t\r\n" : " \t\r\n,", close);
        StringBuilder text = new StringBuilder();
        for (char c; (c = input.charAt(++place)) != '"'; text.append(c)) {
            if (c == '\\' && (c = input.charAt(++place)) == 'n') c = '\n';
        }
        place++;
        return text.toString();
    }

    static Object value(String type, char close, boolean isLast) {
        if (type.startsWith("string")) return string(close, isLast);
        String word = until(" \t\r\n,", close);
        if (type.startsWith("int")) return Integer.valueOf(word);
        if (type.startsWith("long")) return Long.valueOf(word);
        if (type.startsWith("double")) return Double.valueOf(word);
        return Boolean.valueOf("tT1".indexOf(word.charAt(0)) >= 0);
    }

    /** An array is passed as a list to a method that takes no array. */
    static Object argument(String type, Class<?> own, boolean isLast) {
        if (!type.endsWith("[]")) return value(type, '\0', isLast);
        char close = peek() == '{' ? '}' : peek() == '[' ? ']' : '\0';
        int count = close == 0 ? (Integer) value("int", close, false) : 0;
        if (close != 0) place++;
        List<Object> items = new ArrayList<>();
        while (close == 0 ? items.size() < count : peek() != close) items.add(value(type, close, false));
        if (close != 0) place++;
        if (!own.isArray()) return items;
        Object array = Array.newInstance(own.getComponentType(), items.size());
        for (int i = 0; i < items.size(); i++) Array.set(array, i, items.get(i));
        return array;
    }

    static String show(Object result) {
        if (result instanceof Boolean) return (Boolean) result ? YES : NO;
        if (!(result instanceof Iterable) && (result == null || !result.getClass().isArray())) {
            String text = String.valueOf(result);
            if (QUOTE.isEmpty() || result == null) return text;
            return QUOTE.concat(text.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n")).concat(QUOTE);
        }
        List<String> items = new ArrayList<>();
        if (result instanceof Iterable) {
            for (Object item : (Iterable<?>) result) items.add(show(item));
        } else {
            for (int i = 0; i < Array.getLength(result); i++) items.add(show(Array.get(result, i)));
        }
        if (items.isEmpty()) return EMPTY;
        return OPEN.replace("#", String.valueOf(items.size())).concat(String.join(SEPARATOR, items)).concat(CLOSE);
    }

    /** Of overloads, the one with the most parameters of exactly the declared type. */
    static Method method(Class<?> solution) throws NoSuchMethodException {
        Method best = null;
        int most = -1;
        for (Method method : solution.getDeclaredMethods()) {
            if (!method.getName().equals("@METHOD") || method.getParameterCount() != TYPES.length) continue;
            int exact = 0;
            for (int i = 0; i < TYPES.length; i++) {
                String own = method.getParameterTypes()[i].getSimpleName().replace("boolean", "bool");
                if (own.equalsIgnoreCase(TYPES[i])) exact++;
            }
            if (exact > most) {
                best = method;
                most = exact;
            }
        }
        if (best == null) throw new NoSuchMethodException("@METHOD(" + String.join(", ", TYPES) + ")");
        best.setAccessible(true);
        return best;
    }

    static Object instance(Class<?> type) throws ReflectiveOperationException {
        Class<?> outer = Modifier.isStatic(type.getModifiers()) ? null : type.getEnclosingClass();
        Constructor<?> constructor = outer == null ? type.getDeclaredConstructor() : type.getDeclaredConstructor(outer);
        constructor.setAccessible(true);
        return outer == null ? constructor.newInstance() : constructor.newInstance(instance(outer));
    }

    /** Opened again where that is allowed, so that the solution cannot close it. */
    static FileOutputStream output() {
        if (!new File("/dev/stdout").exists()) return new FileOutputStream(FileDescriptor.out);
        try {
            return new FileOutputStream("/dev/stdout");
        } catch (IOException refused) {
            return new FileOutputStream(FileDescriptor.out);
        }
    }

    public static void main(String[] unused) throws Throwable {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        byte[] buffer = new byte[1 << 16];
        for (int count; (count = System.in.read(buffer)) > 0; ) bytes.write(buffer, 0, count);
        input = bytes.toString("UTF-8");
        FileOutputStream output = output();
        System.setOut(System.err);

        Class<?> solution = Class.forName("@CLASS");
        Method method = method(solution);
        Object[] arguments = new Object[TYPES.length];
        for (int i = 0; i < TYPES.length; i++) {
            arguments[i] = argument(TYPES[i], method.getParameterTypes()[i], i + 1 == TYPES.length);
        }
        try {
            Object result = method.invoke(Modifier.isStatic(method.getModifiers()) ? null : instance(solution), arguments);
            // Java cannot divert the descriptor itself, but the output is a file: what went past System.out is cut off.
            output.getChannel().truncate(0);
            output.write(show(result).concat("\n").getBytes("UTF-8"));
        } catch (InvocationTargetException wrapper) {
            throw wrapper.getCause();
        }
        Runtime.getRuntime().halt(0);
    }
}
