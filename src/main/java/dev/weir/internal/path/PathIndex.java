package dev.weir.internal.path;

import dev.weir.internal.support.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Finds what is filed under the patterns that match a path, in time that does not grow with their number. */
public final class PathIndex<T> {
    private record Filed<T>(Set<String> methods, T value) {}

    private static final class Node<T> {
        final Map<String, Node<T>> children = new HashMap<>();
        final List<Filed<T>> exact = new ArrayList<>();
        /** By extension, with "" for any. */
        final Map<String, List<Filed<T>>> subtrees = new HashMap<>();
    }

    private final Node<T> root = new Node<>();
    private final boolean ignoreCase;

    public PathIndex(boolean ignoreCase) {
        this.ignoreCase = ignoreCase;
    }

    /** Not thread-safe: fill the index before sharing it. */
    public void add(PathPattern pattern, T value) {
        Node<T> node = root;
        for (String segment : pattern.segments()) {
            node = node.children.computeIfAbsent(fold(segment), unused -> new Node<>());
        }
        List<Filed<T>> place = pattern.subtree()
                ? node.subtrees.computeIfAbsent(fold(pattern.extension()), unused -> new ArrayList<>())
                : node.exact;
        place.add(new Filed<>(pattern.methods(), value));
    }

    /** Gives each match to {@code found}, once for each of its patterns that match. */
    public void find(String method, List<String> path, Consumer<T> found) {
        String last = path.isEmpty() ? "" : path.get(path.size() - 1);
        int dot = last.lastIndexOf('.');
        visit(root, 0, method, path, dot < 0 ? null : fold(last.substring(dot)), found);
    }

    private void visit(
            @Nullable Node<T> node,
            int depth,
            String method,
            List<String> path,
            @Nullable String extension,
            Consumer<T> found) {
        if (node == null) {
            return;
        }
        give(node.subtrees.get(""), method, found);
        if (depth == path.size()) {
            give(node.exact, method, found);
            return;
        }
        if (extension != null) {
            give(node.subtrees.get(extension), method, found);
        }
        String segment = fold(path.get(depth));
        if (!segment.equals(PathPattern.ANY)) {
            visit(node.children.get(segment), depth + 1, method, path, extension, found);
        }
        visit(node.children.get(PathPattern.ANY), depth + 1, method, path, extension, found);
    }

    private void give(@Nullable List<Filed<T>> place, String method, Consumer<T> found) {
        if (place != null) {
            for (Filed<T> filed : place) {
                if (filed.methods.isEmpty() || filed.methods.contains(method)) {
                    found.accept(filed.value);
                }
            }
        }
    }

    private String fold(String text) {
        return ignoreCase ? Text.lower(text) : text;
    }
}
