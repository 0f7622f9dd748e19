package dev.weir.spring.internal;

import dev.weir.config.internal.Settings;
import dev.weir.internal.key.KeySource;
import dev.weir.internal.support.Text;
import dev.weir.runtime.internal.Application;
import dev.weir.runtime.internal.LiveSettings;
import dev.weir.servlet.internal.Arrivals;
import jakarta.servlet.ServletException;
import java.io.IOException;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.apache.catalina.Container;
import org.apache.catalina.Context;
import org.apache.catalina.Lifecycle;
import org.apache.catalina.LifecycleListener;
import org.apache.catalina.Pipeline;
import org.apache.catalina.Valve;
import org.apache.catalina.connector.Request;
import org.apache.catalina.connector.Response;
import org.apache.catalina.valves.RemoteIpValve;
import org.apache.catalina.valves.ValveBase;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.web.server.WebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;

/** Keeps the real peer and the raw header, where Boot has Tomcat's {@code RemoteIpValve} overwrite them. */
final class TomcatPeers implements WebServerFactoryCustomizer<WebServerFactory>, SmartInitializingSingleton {
    /** Two that nobody would list as their own proxies. */
    private static final List<String> STRANGERS = List.of("8.8.8.8", "223.255.254.1");

    private static final String LISTENERS = "contextLifecycleListeners";

    private final ObjectProvider<Application.Member> member;
    private volatile boolean trustsEveryone;

    private static final class Keeper extends ValveBase {
        private final String header;

        Keeper(String header) {
            super(true);
            this.header = header;
        }

        @Override
        public void invoke(Request request, Response response) throws IOException, ServletException {
            if (request.getHeader(header) != null && request.getAttribute(Arrivals.ATTRIBUTE) == null) {
                request.setAttribute(
                        Arrivals.ATTRIBUTE,
                        new Arrivals.BeforeValve(
                                request.getRemoteAddr(), header, Collections.list(request.getHeaders(header))));
            }
            getNext().invoke(request, response);
        }
    }

    TomcatPeers(ObjectProvider<Application.Member> member) {
        this.member = member;
    }

    /** Boot 4 has moved the factory's class, and kept this property. */
    @Override
    public void customize(WebServerFactory factory) {
        BeanWrapper properties = new BeanWrapperImpl(factory);
        if (properties.isReadableProperty(LISTENERS)
                && properties.getPropertyValue(LISTENERS) instanceof Collection<?> others) {
            LifecycleListener own = event -> {
                if (event.getType().equals(Lifecycle.BEFORE_START_EVENT)
                        && event.getLifecycle() instanceof Context context) {
                    addKeeperTo(context.getParent().getParent());
                }
            };
            properties.setPropertyValue(
                    LISTENERS, Stream.concat(others.stream(), Stream.of(own)).toList());
        }
    }

    /** Boot 4 adds its valve before any of the application's, and a pipeline has no method to put one in front. */
    private void addKeeperTo(Container engine) {
        Pipeline pipeline = engine.getPipeline();
        for (Valve valve : pipeline.getValves()) {
            if (valve instanceof RemoteIpValve remoteIp && !(pipeline.getFirst() instanceof Keeper)) {
                trustsEveryone = Stream.of(remoteIp.getInternalProxies(), remoteIp.getTrustedProxies())
                        .anyMatch(TomcatPeers::holdsEveryone);
                Keeper keeper = new Keeper(remoteIp.getRemoteIpHeader());
                keeper.setContainer(engine);
                keeper.setNext(pipeline.getFirst());
                new DirectFieldAccessor(pipeline).setPropertyValue("first", keeper);
            }
        }
    }

    /** Tomcat takes a regular expression, or a list of CIDRs. */
    private static boolean holdsEveryone(@Nullable String proxies) {
        return proxies != null
                && (proxies.contains("/")
                        ? Text.items(proxies).contains("0.0.0.0/0")
                        : STRANGERS.stream().allMatch(address -> address.matches(proxies)));
    }

    @Override
    public void afterSingletonsInstantiated() {
        LiveSettings live = member.getObject().weir().settings;
        Settings settings = live.active().settings;
        if (trustsEveryone
                && settings.proxies().trusted().isEmpty()
                && settings.policiesInForce().stream()
                        .anyMatch(policy -> policy.definition().key().reads(KeySource.IP))) {
            live.checkStart(List.of(
                    "server.tomcat.remoteip trusts every address as a proxy, so a client can choose the address that it is counted by."
                            + " Set ratelimit.trusted-proxies to your proxies."));
        }
    }
}
