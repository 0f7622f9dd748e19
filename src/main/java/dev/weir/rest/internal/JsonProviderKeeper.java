package dev.weir.rest.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import dev.weir.internal.support.Resources;
import dev.weir.internal.support.ThrottledLog;
import io.undertow.servlet.ServletExtension;
import io.undertow.servlet.api.DeploymentInfo;
import jakarta.servlet.ServletContext;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.System.Logger.Level;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Executable;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/**
 * Keeps a WildFly application's JSON as it was without Weir. WildFly swaps JSON-B for Jackson when any class in the
 * WAR has a Jackson annotation, and some of Redisson's do. This undoes the swap if Redisson was its only cause.
 */
public final class JsonProviderKeeper implements ServletExtension {
    private static final String PREFER_JACKSON = "resteasy.preferJacksonOverJsonB";
    private static final String JACKSON = "com.fasterxml.jackson.annotation";
    private static final String JACKSON_IN_CLASS_FILE = "L" + JACKSON.replace('.', '/') + "/";

    public JsonProviderKeeper() {}

    @Override
    public void handleDeployment(DeploymentInfo deployment, ServletContext context) {
        if (!"true".equals(deployment.getInitParameters().get(PREFER_JACKSON))) {
            return;
        }
        try {
            if (!wasChosen(context)
                    && !usesJackson(context, "/WEB-INF/classes/", deployment.getClassLoader())
                    && !usesJackson(context, "/WEB-INF/lib/", deployment.getClassLoader())) {
                deployment.addInitParameter(PREFER_JACKSON, "false");
                ThrottledLog.LOG.log(
                        Level.INFO, "Only Redisson has Jackson annotations, so Weir keeps this application on JSON-B.");
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Whether the preference was stated, or the application had Redisson and so Jackson before it had Weir. */
    private static boolean wasChosen(ServletContext context) throws IOException {
        for (String descriptor : List.of("/WEB-INF/web.xml", "/WEB-INF/jboss-web.xml")) {
            try (InputStream in = context.getResourceAsStream(descriptor)) {
                if (in != null && mentions(in, PREFER_JACKSON)) {
                    return true;
                }
            }
        }
        return System.getProperty(PREFER_JACKSON) != null
                || WildFlyPreference.isJackson()
                || Resources.hasClass("com.esotericsoftware.kryo.Kryo");
    }

    private static boolean usesJackson(ServletContext context, String folder, ClassLoader loader) throws IOException {
        for (String path : requireNonNullElse(context.getResourcePaths(folder), Set.<String>of())) {
            boolean isFolder = path.endsWith("/") && !path.endsWith(".jar/");
            if (isFolder ? usesJackson(context, path, loader) : fileUsesJackson(context, path, loader)) {
                return true;
            }
        }
        return false;
    }

    private static boolean fileUsesJackson(ServletContext context, String path, ClassLoader loader) throws IOException {
        try (InputStream in = context.getResourceAsStream(path)) {
            if (in == null || path.endsWith(".class")) {
                return in != null && isAnnotated(path.replaceFirst("^/WEB-INF/classes/", ""), in, loader);
            }
            ZipInputStream jar = new ZipInputStream(new BufferedInputStream(in));
            for (ZipEntry entry; (entry = jar.getNextEntry()) != null; ) {
                String name = entry.getName();
                if (name.startsWith("org/redisson/") || name.startsWith("io/netty/")) {
                    return false;
                }
                if (name.endsWith("web-fragment.xml")
                        ? mentions(jar, PREFER_JACKSON)
                        : name.endsWith(".class") && isAnnotated(name, jar, loader)) {
                    return true;
                }
            }
            return false;
        }
    }

    /** The bytes narrow it down; only a class that names such an annotation is loaded, to see whether it bears one. */
    private static boolean isAnnotated(String file, InputStream bytes, ClassLoader loader) throws IOException {
        if (!mentions(bytes, JACKSON_IN_CLASS_FILE)) {
            return false;
        }
        try {
            Class<?> type = Class.forName(file.replaceFirst("\\.class$", "").replace('/', '.'), false, loader);
            List<Executable> callables = Stream.<Executable>concat(
                            Stream.of(type.getDeclaredMethods()), Stream.of(type.getDeclaredConstructors()))
                    .toList();
            return Stream.<Stream<? extends AnnotatedElement>>of(
                            Stream.of(type),
                            Stream.of(type.getDeclaredFields()),
                            callables.stream(),
                            callables.stream().flatMap(callable -> Stream.of(callable.getParameters())))
                    .flatMap(elements -> elements)
                    .flatMap(element -> Stream.of(element.getDeclaredAnnotations()))
                    .anyMatch(annotation ->
                            annotation.annotationType().getPackageName().equals(JACKSON));
        } catch (ClassNotFoundException | LinkageError unloadable) {
            return true;
        }
    }

    private static boolean mentions(InputStream in, String text) throws IOException {
        return new String(in.readAllBytes(), ISO_8859_1).contains(text);
    }
}
