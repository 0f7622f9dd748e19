package dev.weir.spring.internal;

import dev.weir.admin.internal.AdminFilter;
import dev.weir.config.internal.Stage;
import dev.weir.internal.support.Resources;
import dev.weir.runtime.internal.Application;
import dev.weir.runtime.internal.Weir;
import dev.weir.servlet.internal.FilterCore;
import dev.weir.servlet.internal.LastFilter;
import dev.weir.servlet.internal.WebStart;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.ServletContext;
import java.util.EnumSet;
import org.apache.catalina.valves.RemoteIpValve;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.Ordered;
import org.springframework.core.env.Environment;
import org.springframework.web.cors.CorsConfigurationSource;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.servlet.mvc.method.RequestMappingInfoHandlerMapping;

/** Puts Weir's filters around Spring Security and the application's own. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
class ServletConfiguration {

    /** After the filters that set the encoding and read forwarded headers, and long before Spring Security's -100. */
    private static final int EARLY = Ordered.HIGHEST_PRECEDENCE + 10;

    @Bean
    FilterRegistrationBean<Filter> weirEarlyFilter(Application.Member member) {
        return register("dev.weir.early", FilterCore.of(member.weir(), Stage.EARLY)::pass, EARLY);
    }

    @Bean
    FilterRegistrationBean<Filter> weirFilter(Application.Member member) {
        Weir weir = member.weir();
        Stage stage = weir.settings.fixed().autoRegister() ? Stage.FILTER : null;
        return register("dev.weir.automatic", FilterCore.of(weir, stage)::pass, Ordered.LOWEST_PRECEDENCE - 2);
    }

    @Bean
    FilterRegistrationBean<Filter> weirAdminFilter(Application.Member member) {
        Filter admin = Resources.hasClass("org.springframework.security.web.csrf.CsrfToken")
                ? new AdminFilter(member.weir(), CsrfHeader::of)
                : new AdminFilter(member.weir(), request -> null);
        FilterRegistrationBean<Filter> registration = register("dev.weir.admin", admin, Ordered.LOWEST_PRECEDENCE - 1);
        registration.setEnabled(member.weir().settings.fixed().adminRole() != null);
        return registration;
    }

    @Bean
    FilterRegistrationBean<Filter> weirLastFilter() {
        return register("dev.weir.last", new LastFilter(), Ordered.LOWEST_PRECEDENCE);
    }

    private static FilterRegistrationBean<Filter> register(String name, Filter filter, int order) {
        FilterRegistrationBean<Filter> registration = new FilterRegistrationBean<>(filter);
        registration.setName(name);
        registration.setOrder(order);
        // A filter bean without an order is last too, so an order alone would not put these behind it.
        registration.setMatchAfter(order != EARLY);
        registration.setDispatcherTypes(EnumSet.allOf(DispatcherType.class));
        return registration;
    }

    @Bean
    SmartInitializingSingleton weirPathCheck(
            Application.Member member, ServletContext context, Environment environment) {
        return WeirAutoConfiguration.isSlice(environment) ? () -> {} : () -> WebStart.check(member.weir(), context);
    }

    /** Spring MVC is not the only thing that can stand behind the filters. */
    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(HandlerExceptionResolver.class)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    static class Mvc {
        @Bean
        RefusalResolver weirRefusalResolver(ApplicationContext context) {
            return new RefusalResolver(context);
        }

        @Bean
        MvcPaths weirMvcPaths(
                Application.Member member,
                Environment environment,
                ObjectProvider<RequestMappingInfoHandlerMapping> mappings) {
            return new MvcPaths(member.weir(), environment, mappings);
        }

        @Bean
        MvcCors weirMvcCors(ObjectProvider<HandlerMapping> mappings, ObjectProvider<CorsConfigurationSource> sources) {
            return new MvcCors(mappings, sources);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(RemoteIpValve.class)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    static class Tomcat {
        @Bean
        TomcatPeers weirTomcatPeers(ObjectProvider<Application.Member> member) {
            return new TomcatPeers(member);
        }
    }
}
