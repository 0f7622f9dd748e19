package dev.weir.spring.internal;

import dev.weir.config.internal.Stage;
import dev.weir.internal.key.KeySource;
import dev.weir.internal.support.Text;
import dev.weir.runtime.internal.Application;
import dev.weir.runtime.internal.LiveSettings;
import java.util.stream.Stream;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Role;
import org.springframework.security.web.SecurityFilterChain;

/** Has the result of Spring Security's check decide a login's refund. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(SecurityFilterChain.class)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
class SecurityConfiguration {
    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static PasswordChecks weirPasswordChecks() {
        return new PasswordChecks();
    }

    @Bean
    SmartInitializingSingleton weirSignInCheck(Application.Member member, ObjectProvider<SecurityFilterChain> chains) {
        return () -> {
            LiveSettings settings = member.weir().settings;
            settings.checkStart(settings.active().settings.policiesInForce().stream()
                    .filter(policy -> policy.stage() == Stage.EARLY
                            && !policy.paths().isEmpty()
                            && chains.stream().findAny().isPresent())
                    .filter(policy -> Stream.of(
                                    policy.definition().key(), policy.callers().plan())
                            .anyMatch(key -> key != null
                                    && Stream.of(KeySource.USER, KeySource.CLAIM, KeySource.ROLE)
                                            .anyMatch(key::alwaysNeeds)))
                    .map(policy -> "policy " + Text.quote(policy.definition().name())
                            + " has stage=early, where Spring Security has not signed anyone in yet. To count wrong passwords,"
                            + " write key=basic or key=param:<field>. To count signed-in users, remove its stage.")
                    .toList());
        };
    }
}
