// Calls a solution as LeetCode does. A word after `@` is filled in for the problem.
// The solution's own classes may have any simple name, so the library's are imported one by one.
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

class judge_driver {
    /** For each method: the name that a test has for it, its own, the type of its result, and those of its parameters. */
    static final String[][] METHODS = {@METHODS};
    static final String[] SPELLING = {@NOTATION};
    static final String OPEN = SPELLING[0], SEPARATOR = SPELLING[1], CLOSE = SPELLING[2], EMPTY = SPELLING[3],
            QUOTE = SPELLING[4], YES = SPELLING[5], NO = SPELLING[6];

    static String input;
    static int place;
    /** The nodes of the first tree, which a later argument may name by their values. */
    static List<Object> tree;

    static char peek() {
        while (place < input.length() && " \t\r\n,".indexOf(input.charAt(place)) >= 0) place++;
        return place < input.length() ? input.charAt(place) : 0;
    }

    static void skipBracket() {
        peek();
        place++;
    }

    static String until(String ends, char close) {
        peek();
        int start = place;
        while (place < input.length() && ends.indexOf(input.charAt(place)) < 0 && input.charAt(place) != close) place++;
        return input.substring(start, place);
    }

    static String quoted() {
        StringBuilder text = new StringBuilder();
        for (char c; (c = input.charAt(++place)) != '"'; text.append(c)) {
            if (c != '\\') continue;
            c = input.charAt(++place);
            int escape = "ntrbf".indexOf(c);
            if (c == 'u') c = (char) Integer.parseInt(input.substring(place + 1, (place += 4) + 1), 16);
            else if (escape >= 0) c = "\n\t\r\b\f".charAt(escape);
        }
        place++;
        return text.toString();
    }

    static List<Object> array(String type) {
        char close = peek() == '{' ? '}' : peek() == '[' ? ']' : '\0';
        int count = close == 0 ? (Integer) value("int", close, false) : 0;
        if (close != 0) place++;
        List<Object> items = new ArrayList<>();
        while (close == 0 ? items.size() < count : peek() != close) items.add(value(type, close, false));
        if (close != 0) place++;
        return items;
    }

    /** Arrays and nodes are read as lists. */
    static Object value(String type, char close, boolean isLast) {
        if (type.endsWith("[]")) return array(type.substring(0, type.length() - 2));
        boolean isOpen = type.equals("any") || type.endsWith("Node");
        if (isOpen && (peek() == '[' || peek() == '{')) return array("any");
        if (peek() == '"') return quoted();
        if (type.equals("string")) {
            return isLast ? until("\n", close).trim() : until(close == 0 ? " \t\r\n" : " \t\r\n,", close);
        }
        String word = until(" \t\r\n,", close);
        if (type.equals("char")) return word;
        if (type.equals("int")) return Integer.valueOf(word);
        if (word.equals("null")) return null;
        if (type.equals("bool") || Character.isLetter(word.charAt(0))) return "tT1".indexOf(word.charAt(0)) >= 0;
        if (type.equals("double") || word.indexOf('.') >= 0) return Double.valueOf(word);
        return Long.valueOf(word);
    }

    /** The value as a parameter of the type `own` takes it. */
    static Object convert(Object value, Type own) throws ReflectiveOperationException {
        Type raw = own instanceof ParameterizedType ? ((ParameterizedType) own).getRawType() : own;
        Class<?> type = raw instanceof Class ? (Class<?>) raw : Object.class;
        if (value == null) return null;
        if (type.getSimpleName().equals("ListNode")) return linkedList((List<?>) value, type);
        if (type.getSimpleName().equals("TreeNode")) {
            return value instanceof List ? binaryTree((List<?>) value, type) : nodeOfTree((Number) value);
        }
        if (!(value instanceof List)) return scalar(value, type);
        List<?> items = (List<?>) value;
        if (own instanceof GenericArrayType) {
            Type item = ((GenericArrayType) own).getGenericComponentType();
            return filled(Array.newInstance(List.class, items.size()), items, item);
        }
        if (type.isArray()) {
            return filled(Array.newInstance(type.getComponentType(), items.size()), items, type.getComponentType());
        }
        Type item = own instanceof ParameterizedType ? ((ParameterizedType) own).getActualTypeArguments()[0] : Object.class;
        return new ArrayList<>(Arrays.asList((Object[]) filled(new Object[items.size()], items, item)));
    }

    static Object scalar(Object value, Class<?> type) {
        if (value instanceof String && (type == char.class || type == Character.class)) return ((String) value).charAt(0);
        if (!(value instanceof Number)) return value;
        Number number = (Number) value;
        if (type == double.class || type == Double.class) return number.doubleValue();
        if (type == float.class || type == Float.class) return number.floatValue();
        if (value instanceof Double) return value;
        if (type == int.class || type == Integer.class) return number.intValue();
        if (type == long.class || type == Long.class) return number.longValue();
        if (type == short.class) return number.shortValue();
        return value;
    }

    static Object filled(Object array, List<?> items, Type own) throws ReflectiveOperationException {
        for (int i = 0; i < items.size(); i++) {
            Object item = items.get(i);
            Array.set(array, i, own == int.class && item instanceof Integer ? item : convert(item, own));
        }
        return array;
    }

    static final Map<String, Field> FIELDS = new HashMap<>();

    static Field field(Object node, String name) throws NoSuchFieldException {
        String key = node.getClass().getName().concat(name);
        if (!FIELDS.containsKey(key)) {
            FIELDS.put(key, node.getClass().getDeclaredField(name));
            FIELDS.get(key).setAccessible(true);
        }
        return FIELDS.get(key);
    }

    static Object node(Class<?> type, Object value) throws ReflectiveOperationException {
        return value == null ? null : instance(type, new Object[] {value}, new String[] {"int"});
    }

    static Object linkedList(List<?> values, Class<?> type) throws ReflectiveOperationException {
        Object head = null;
        for (int i = values.size() - 1; i >= 0; i--) {
            Object node = node(type, values.get(i));
            field(node, "next").set(node, head);
            head = node;
        }
        return head;
    }

    static Object binaryTree(List<?> values, Class<?> type) throws ReflectiveOperationException {
        List<Object> nodes = new ArrayList<>();
        for (int i = 0; i < values.size(); i++) {
            Object node = node(type, values.get(i));
            if (node == null) continue;
            if (i > 0) field(node, i % 2 == 1 ? "left" : "right").set(nodes.get((i - 1) / 2), node);
            nodes.add(node);
        }
        if (tree == null) tree = nodes;
        return nodes.isEmpty() ? null : nodes.get(0);
    }

    static Object nodeOfTree(Number value) throws ReflectiveOperationException {
        for (Object node : tree) if (((Number) field(node, "val").get(node)).longValue() == value.longValue()) return node;
        return null;
    }

    /** Of a list's nodes in order, or of a tree's level by level, with null for a gap. */
    static List<Object> valuesOf(Object first, String... links) throws ReflectiveOperationException {
        List<Object> nodes = new ArrayList<>(), values = new ArrayList<>();
        nodes.add(first);
        for (int i = 0; i < nodes.size(); i++) {
            Object node = nodes.get(i);
            values.add(node == null ? null : field(node, "val").get(node));
            if (node != null) for (String link : links) nodes.add(field(node, link).get(node));
        }
        while (values.get(values.size() - 1) == null) values.remove(values.size() - 1);
        return values;
    }

    static String joined(List<String> items) {
        if (items.isEmpty()) return EMPTY;
        return OPEN.replace("#", String.valueOf(items.size())).concat(String.join(SEPARATOR, items)).concat(CLOSE);
    }

    static String show(Object result, String type) throws ReflectiveOperationException {
        if (result == null) return type.endsWith("Node") ? EMPTY : "null";
        if (result instanceof Boolean) return (Boolean) result ? YES : NO;
        if (result instanceof Number) return result.toString();
        String item = type.endsWith("[]") ? type.substring(0, type.length() - 2) : "any";
        List<String> items = new ArrayList<>();
        if (result instanceof Iterable) {
            for (Object each : (Iterable<?>) result) items.add(show(each, item));
            return joined(items);
        }
        if (result.getClass().isArray()) {
            for (int i = 0; i < Array.getLength(result); i++) items.add(show(Array.get(result, i), item));
            return joined(items);
        }
        String name = result.getClass().getSimpleName();
        if (name.equals("ListNode")) return show(valuesOf(result, "next"), "any");
        if (name.equals("TreeNode")) return show(valuesOf(result, "left", "right"), "any");
        String text = result.toString();
        if (QUOTE.isEmpty()) return text;
        return QUOTE.concat(text.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n")).concat(QUOTE);
    }

    /** Of overloads, the one with the most parameters of exactly the declared type. The first `skipped` do not count. */
    static Executable best(Executable[] all, String name, String[] types, int skipped) throws NoSuchMethodException {
        Executable best = null;
        int most = -1;
        for (Executable each : all) {
            if (!each.getName().equals(name) || each.getParameterCount() != skipped + types.length) continue;
            int exact = 0;
            for (int i = 0; i < types.length; i++) {
                String own = each.getParameterTypes()[skipped + i].getSimpleName().replace("boolean", "bool");
                if (own.equalsIgnoreCase(types[i])) exact++;
            }
            if (exact > most) {
                best = each;
                most = exact;
            }
        }
        if (best == null) throw new NoSuchMethodException(name + "(" + String.join(", ", types) + ")");
        best.setAccessible(true);
        return best;
    }

    /** Converts the values in place, so that what a call does to them can be seen. */
    static void convertAll(Object[] values, Executable callee) throws ReflectiveOperationException {
        Type[] own = callee.getGenericParameterTypes();
        for (int i = 0; i < values.length; i++) values[i] = convert(values[i], own[own.length - values.length + i]);
    }

    static Object instance(Class<?> type, Object[] values, String[] types) throws ReflectiveOperationException {
        Class<?> outer = Modifier.isStatic(type.getModifiers()) ? null : type.getEnclosingClass();
        Executable constructor = best(type.getDeclaredConstructors(), type.getName(), types, outer == null ? 0 : 1);
        convertAll(values, constructor);
        List<Object> arguments = new ArrayList<>(Arrays.asList(values));
        if (outer != null) arguments.add(0, instance(outer, new Object[0], new String[0]));
        return ((Constructor<?>) constructor).newInstance(arguments.toArray());
    }

    static String[] typesOf(String[] method) {
        return Arrays.copyOfRange(method, 3, method.length);
    }

    static Object[] arguments(String[] types, char close) {
        Object[] values = new Object[types.length];
        for (int i = 0; i < types.length; i++) values[i] = value(types[i], close, close == 0 && i + 1 == types.length);
        return values;
    }

    static String callMethod(Class<?> solution) throws ReflectiveOperationException {
        String[] types = typesOf(METHODS[0]);
        String returns = METHODS[0][2];
        Method method = (Method) best(solution.getDeclaredMethods(), METHODS[0][1], types, 0);
        Object[] values = arguments(types, '\0');
        convertAll(values, method);
        boolean isStatic = Modifier.isStatic(method.getModifiers());
        Object result = method.invoke(isStatic ? null : instance(solution, new Object[0], new String[0]), values);
        if (returns.equals("void")) return show(values[0], types[0]);
        if (OPEN.isEmpty() && returns.equals("TreeNode")) {
            return show(result == null ? null : field(result, "val").get(result), "any");
        }
        return show(result, returns);
    }

    static String makeCalls(Class<?> solution) throws ReflectiveOperationException {
        Map<Object, String[]> declared = new HashMap<>();
        Map<Object, Method> methods = new HashMap<>();
        for (String[] method : METHODS) {
            declared.put(method[0], method);
            if (method == METHODS[0]) continue;
            methods.put(method[0], (Method) best(solution.getDeclaredMethods(), method[1], typesOf(method), 0));
        }
        List<String> results = new ArrayList<>();
        List<Object> calls = array("string");
        Object instance = null;
        skipBracket();
        for (Object called : calls) {
            if (!declared.containsKey(called)) throw new NoSuchMethodException(called.toString());
            String[] types = typesOf(declared.get(called));
            skipBracket();
            Object[] values = arguments(types, ']');
            skipBracket();
            if (instance == null) {
                instance = instance(solution, values, types);
                results.add("null");
            } else {
                convertAll(values, methods.get(called));
                results.add(show(methods.get(called).invoke(instance, values), declared.get(called)[2]));
            }
        }
        return joined(results);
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

    /** Java cannot divert the descriptor itself. Where the output is a file, what went past System.out is cut off. */
    static void empty(FileOutputStream output) {
        try {
            output.getChannel().truncate(0);
        } catch (IOException noFile) {
            // Under `judge exec` it may be a terminal or a pipe.
        }
    }

    public static void main(String[] unused) throws Throwable {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        byte[] buffer = new byte[1 << 16];
        for (int count; (count = System.in.read(buffer)) > 0; ) bytes.write(buffer, 0, count);
        input = bytes.toString("UTF-8");
        FileOutputStream output = output();
        System.setOut(System.err);
        try {
            String result = @RUN(Class.forName("@CLASS"));
            empty(output);
            output.write(result.concat("\n").getBytes("UTF-8"));
        } catch (InvocationTargetException wrapper) {
            throw wrapper.getCause();
        }
        Runtime.getRuntime().halt(0);
    }
}
