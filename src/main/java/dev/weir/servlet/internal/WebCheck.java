package dev.weir.servlet.internal;

import dev.weir.config.internal.PolicySettings;
import dev.weir.config.internal.SettingName;
import dev.weir.config.internal.Settings;
import dev.weir.config.internal.Sources;
import dev.weir.config.internal.Stage;
import dev.weir.internal.key.KeySource;
import dev.weir.internal.path.PathPattern;
import dev.weir.internal.policy.CostSource;
import dev.weir.internal.support.Text;
import dev.weir.internal.support.Warnings;
import dev.weir.runtime.internal.ActiveSettings;
import dev.weir.runtime.internal.Weir;
import jakarta.servlet.ServletContext;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/** Checks, at the end of the start, that requests can reach each policy in this web application. */
final class WebCheck {
    private static final String SETTINGS_FILE = "META-INF/microprofile-config.properties";
    private static final String USE_OTHER_LOGIN =
            " Sign in through Jakarta Security, or use the container's own lock-out.";

    private final List<String> errors = new ArrayList<>();
    private final Warnings warnings;
    private final ServletContext context;

    private WebCheck(Warnings warnings, ServletContext context) {
        this.warnings = warnings;
        this.context = context;
    }

    /** Throws if the start must not go on. */
    static void run(Weir weir, List<DeclaredFilter> declared, ServletContext context) {
        WebCheck check = new WebCheck(weir.engine.warnings(), context);
        ActiveSettings active = weir.settings.active();
        boolean automatic = declared.isEmpty() && weir.settings.fixed().autoRegister();
        boolean hasJakartaSecurity = weir.service(
                        ContainerSignIn.Present.class, unused -> new ContainerSignIn.Present(false))
                .isPresent();
        Realm realm = hasJakartaSecurity ? Realm.NONE : Realm.of(context);
        check.checkPlaceOfFile(active.settings);
        for (PolicySettings policy : active.settings.policiesInForce()) {
            check.checkCostSource(policy, active.isAnnotated(policy));
            for (PathPattern path : policy.paths()) {
                String subject = policy.about(path);
                if (policy.stage() == Stage.FILTER && !automatic) {
                    check.checkMapping(subject, path, declared);
                }
                check.checkLogin(subject, path, policy, realm, hasJakartaSecurity);
                if (!path.segments().isEmpty()
                        && context.getContextPath().equals("/" + path.segments().get(0))) {
                    check.warnings.add(subject + " begins with the context path. Paths are matched without it.");
                }
            }
        }
        weir.settings.checkStart(check.errors);
    }

    /** Some servers read the file there too, and then its policies are in force. */
    private void checkPlaceOfFile(Settings inForce) {
        try (InputStream file = context.getResourceAsStream("/" + SETTINGS_FILE)) {
            if (file == null || Thread.currentThread().getContextClassLoader().getResource(SETTINGS_FILE) != null) {
                return;
            }
            boolean isUnread = Sources.ofFile(file.readAllBytes(), SETTINGS_FILE, null).entries().stream()
                    .flatMap(entry -> SettingName.likeliest(entry.name()).stream())
                    .map(name -> Text.canonical(name.policy()))
                    .anyMatch(id -> !id.isEmpty()
                            && inForce.policies().stream()
                                    .noneMatch(
                                            policy -> policy.definition().id().endsWith(id)));
            String cure =
                    " read /" + SETTINGS_FILE + " from the top of the WAR. Move it to src/main/resources/META-INF.";
            if (isUnread) {
                errors.add("this server does not" + cure);
            } else {
                warnings.add("this server may not" + cure);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void checkCostSource(PolicySettings policy, boolean isAnnotated) {
        CostSource source = policy.definition().settleFrom();
        if (source != null
                && source.kind() == CostSource.Kind.RESULT
                && !policy.paths().isEmpty()
                && !isAnnotated) {
            errors.add(
                    "policy " + Text.quote(policy.definition().name())
                            + " settles from a method's result, and no @RateLimited names it, so every call would keep its estimate. Settle from an attribute or a response header.");
        }
    }

    private void checkMapping(String subject, PathPattern path, List<DeclaredFilter> declared) {
        // With none so far, a listener may still add one.
        if (!declared.isEmpty() && declared.stream().noneMatch(filter -> filter.seesSomeOf(path))) {
            errors.add(
                    subject
                            + " is outside the mapping of every declared RateLimitFilter, so it is not limited. Map that filter to /*.");
        } else if (declared.stream().noneMatch(filter -> filter.seesAllOf(path))) {
            warnings.add(
                    subject
                            + " is not all within a declared RateLimitFilter's mapping, and what is outside is not limited. Map the filter to /*.");
        }
    }

    private void checkLogin(
            String subject, PathPattern path, PolicySettings policy, Realm realm, boolean hasJakartaSecurity) {
        if (path.segments().contains(PathPattern.FORM_LOGIN)) {
            if (realm.method().contains("FORM")) {
                errors.add(subject + " is answered by the login in web.xml before any filter, so it cannot be limited."
                        + USE_OTHER_LOGIN);
            } else if (hasJakartaSecurity && !policy.beforeSignIn()) {
                errors.add(
                        subject
                                + " is answered by Jakarta Security before any stage. Remove the policy's stage, and count by param:j_username or ip.");
            }
        }
        if (realm.method().contains("BASIC")
                && policy.definition().countsFailures()
                && policy.definition().key().reads(KeySource.BASIC)) {
            if (realm.guarded().stream().anyMatch(guarded -> guarded.covers(path))) {
                errors.add(subject
                        + " has its passwords checked by the login in web.xml before any filter, so wrong ones cannot be counted."
                        + USE_OTHER_LOGIN);
            } else if (realm.guarded().stream().anyMatch(path::overlaps)) {
                warnings.add(
                        subject + " is in part behind the login in web.xml, whose wrong passwords cannot be counted."
                                + USE_OTHER_LOGIN);
            }
        }
    }
}
