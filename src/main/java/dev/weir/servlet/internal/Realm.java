package dev.weir.servlet.internal;

import static dev.weir.internal.support.ThrottledLog.LOG;

import dev.weir.internal.path.PathPattern;
import jakarta.servlet.ServletContext;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;
import org.xml.sax.InputSource;
import org.xml.sax.SAXException;

/**
 * The login that {@code web.xml} has the container run, before any filter and out of Weir's sight.
 *
 * @param method such as {@code FORM}; empty if there is none
 * @param guarded the paths that the container demands it for
 */
record Realm(String method, List<PathPattern> guarded) {
    static final Realm NONE = new Realm("", List.of());

    static Realm of(ServletContext context) {
        try (InputStream webXml = context.getResourceAsStream("/WEB-INF/web.xml")) {
            if (webXml == null) {
                return NONE;
            }
            DocumentBuilder parser = DocumentBuilderFactory.newDefaultInstance().newDocumentBuilder();
            // An old web.xml names a DTD on the internet.
            parser.setEntityResolver((publicId, systemId) -> new InputSource(new StringReader("")));
            Element root = parser.parse(webXml).getDocumentElement();
            return new Realm(
                    within(root, "auth-method")
                            .map(method -> method.getTextContent().strip())
                            .findFirst()
                            .orElse(""),
                    within(root, "security-constraint")
                            .filter(constraint ->
                                    within(constraint, "role-name").findAny().isPresent())
                            .flatMap(constraint -> within(constraint, "url-pattern"))
                            .flatMap(pattern -> DeclaredFilter.asPath(pattern.getTextContent()))
                            .toList());
        } catch (IOException | SAXException | ParserConfigurationException e) {
            LOG.log(Level.DEBUG, "web.xml could not be read", e);
            return NONE;
        }
    }

    private static Stream<Element> within(Element parent, String name) {
        NodeList found = parent.getElementsByTagName(name);
        return IntStream.range(0, found.getLength()).mapToObj(i -> (Element) found.item(i));
    }
}
