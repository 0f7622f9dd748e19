package dev.weir.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.weir.it.probe.PlainServlet;
import dev.weir.it.probe.calls.Limited;
import dev.weir.testing.Http;
import dev.weir.testing.Local;
import dev.weir.testing.SharedRedis;
import java.io.File;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.asset.ByteArrayAsset;
import org.jboss.shrinkwrap.api.exporter.ZipExporter;
import org.jboss.shrinkwrap.api.importer.ZipImporter;
import org.jboss.shrinkwrap.api.spec.WebArchive;

/** The applications under test. Each has Weir as the example's build packed it. */
public final class Wars {
    private static final String SETTINGS = "META-INF/microprofile-config.properties";

    private Wars() {}

    /** The settings for a Redis namespace of its own. */
    public static String redis() {
        return "\nratelimit.redis.url=" + SharedRedis.URL + "\nratelimit.namespace=" + SharedRedis.namespace() + "\n";
    }

    public static WebArchive example(String moreSettings) {
        // A name that stands twice is an error, so a setting of the test's replaces the example's line.
        return exampleWith(read("src/main/resources/" + SETTINGS)
                        .lines()
                        .filter(line ->
                                !line.contains("=") || !moreSettings.contains(line.substring(0, line.indexOf('=') + 1)))
                        .collect(joining("\n", "", "\n"))
                + moreSettings);
    }

    private static WebArchive exampleWith(String settings) {
        WebArchive war = ShrinkWrap.create(ZipImporter.class, "example.war")
                .importFrom(new File("target/example.war"))
                .as(WebArchive.class);
        war.delete("WEB-INF/classes/" + SETTINGS);
        return withSettings(war, settings);
    }

    public static WebArchive probe(String name, String settings, String webXml) {
        return withBeans(plain(name, settings)
                .addPackage(PlainServlet.class.getPackage())
                .setWebXML("probe/" + webXml));
    }

    /** An application with threads, sockets and filters of its own. Its operator's page is on. */
    public static WebArchive calls(String name, String settings) {
        String common = "ratelimit.admin.role=operator\nratelimit.key.apikey=header:X-Case\n";
        return withBeans(plain(name, common + settings)
                .addPackage(Limited.class.getPackage())
                .setWebXML("probe/calls-web.xml"));
    }

    public static String probeSettings() {
        return read("src/test/resources/probe/microprofile-config.properties");
    }

    /** Weir, its settings and nothing else. */
    public static WebArchive plain(String name, String settings) {
        return withSettings(
                ShrinkWrap.create(WebArchive.class, name + ".war")
                        .addAsLibraries(new File("target/example/WEB-INF/lib").listFiles()),
                settings);
    }

    public static WebArchive withoutRedisson(String name, String settings) {
        File[] weirAlone = new File("target/example/WEB-INF/lib")
                .listFiles(jar -> jar.getName().startsWith("weir"));
        return withSettings(ShrinkWrap.create(WebArchive.class, name + ".war").addAsLibraries(weirAlone), settings);
    }

    public static WebArchive withBeans(WebArchive war) {
        return war.addAsWebInfResource(new File("src/main/webapp/WEB-INF/beans.xml"));
    }

    public static Path export(WebArchive war) {
        Path file = Local.folder("war").resolve(war.getName());
        war.as(ZipExporter.class).exportTo(file.toFile());
        return file;
    }

    /** Payara's adapter names the machine's outer address, where nothing listens. */
    public static Http client(URL deployed) {
        return new Http("http://" + Local.HOST + ":" + deployed.getPort() + deployed.getPath());
    }

    private static WebArchive withSettings(WebArchive war, String settings) {
        return war.addAsResource(new ByteArrayAsset(settings.getBytes(UTF_8)), SETTINGS);
    }

    private static String read(String file) {
        return Local.io(() -> Files.readString(Path.of(file)));
    }
}
