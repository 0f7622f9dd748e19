package dev.weir.internal.client;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.stream.Collectors.joining;

import dev.weir.internal.account.CallResult;
import dev.weir.internal.account.PolicyResult;
import dev.weir.internal.engine.Engine;
import dev.weir.internal.engine.Settlements;
import dev.weir.internal.engine.TrueCosts;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.policy.CostSource;
import dev.weir.internal.support.Futures;
import dev.weir.internal.support.Text;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The status and headers of someone else's answer, and how long they ask us to stay away. */
public final class PartnerAnswer {
    private static final Pattern NUMBER = Pattern.compile("\\d{1,20}(?:\\.\\d{1,12})?");
    private static final Pattern REMAINING = Pattern.compile(".*rate-?limit.*remaining.*");
    private static final Pattern QUOTED = Pattern.compile("\"(?:[^\"\\\\]|\\\\.)*+\"");
    private static final Pattern NONE_LEFT = Pattern.compile("(?:^|[;,])\\s*(?:r|a|remaining)=0\\s*(?:[;,]|$)");
    private static final Pattern UNTIL_MORE = Pattern.compile("(?:^|[;,])\\s*(?:t|w|reset)=([\\d.]+)");
    private static final Pattern PART_OF_DURATION = Pattern.compile("(\\d{1,12}(?:\\.\\d{1,12})?)(ms|s|m|h)");
    private static final Map<String, Double> SECONDS_IN = Map.of("ms", 0.001, "s", 1.0, "m", 60.0, "h", 3600.0);
    private static final int LONGEST_VALUE = 4096;

    /**
     * No limit resets in 31 years, so a larger number is a moment: in seconds, or from the second on in milliseconds.
     */
    private static final double EPOCH_SECONDS = 1e9;

    private static final double EPOCH_MILLIS = 1e12;

    public final int status;
    private final Map<String, String> headers = new HashMap<>();

    public PartnerAnswer(int status, Map<String, ? extends List<?>> headers) {
        this.status = status;
        headers.forEach((name, lines) -> this.headers.put(
                Text.lower(name),
                lines.stream()
                        .map(String::valueOf)
                        .distinct()
                        .collect(joining(","))
                        .strip()));
        this.headers.values().removeIf(value -> value.length() > LONGEST_VALUE);
    }

    public @Nullable String header(String name) {
        return headers.get(Text.lower(name));
    }

    /**
     * Zero if it asks for none, or in a form that cannot be read. A moment is measured by the partner's own clock if it
     * tells that.
     */
    public Duration pause(Instant ourNow, Duration longest) {
        Instant now = moment(headers.getOrDefault("date", "")).orElse(ourNow);
        Optional<Double> retry = status == 429 || status == 503
                ? seconds("retry-after-ms", now).map(millis -> millis / 1000).or(() -> seconds("retry-after", now))
                : Optional.empty();
        double seconds = retry.filter(asked -> asked > 0)
                .orElseGet(() -> Stream.concat(ietfResets(), vendorResets(now))
                        .max(Double::compare)
                        .orElse(0.0));
        return Duration.ofMillis((long) Math.ceil(Math.max(0, Math.min(seconds * 1000, (double) longest.toMillis()))));
    }

    /**
     * {@code "day";r=0;t=30} in draft 10, {@code a} and {@code w} in draft 12, and {@code remaining=0, reset=30} in
     * draft 7.
     */
    private Stream<Double> ietfResets() {
        String field = QUOTED.matcher(headers.getOrDefault("ratelimit", "")).replaceAll("");
        return (field.contains("remaining=") ? Stream.of(field) : Stream.of(field.split(",")))
                .filter(item -> NONE_LEFT.matcher(item).find())
                .flatMap(item -> UNTIL_MORE.matcher(item).results().map(found -> found.group(1)))
                .filter(NUMBER.asMatchPredicate())
                .map(Double::parseDouble);
    }

    /** Such as {@code X-RateLimit-Remaining} and {@code x-ratelimit-remaining-tokens}, each with its own reset. */
    private Stream<Double> vendorResets(Instant now) {
        return headers.entrySet().stream()
                .filter(header -> REMAINING.matcher(header.getKey()).matches()
                        && header.getValue().matches("0(?:\\.0+)?"))
                .map(header -> header.getKey().replace("remaining", "reset"))
                .flatMap(reset -> seconds(reset + "-after", now).or(() -> seconds(reset, now)).stream());
    }

    private Optional<Double> seconds(String header, Instant now) {
        String value = headers.getOrDefault(header, "");
        if (NUMBER.matcher(value).matches()) {
            double number = Double.parseDouble(value);
            boolean isMoment = number >= EPOCH_SECONDS && !header.startsWith("retry-after");
            return Optional.of(
                    isMoment
                            ? (number >= EPOCH_MILLIS ? number / 1000 : number) - (double) now.toEpochMilli() / 1000
                            : number);
        }
        if (!value.isEmpty() && PART_OF_DURATION.matcher(value).replaceAll("").isEmpty()) {
            return Optional.of(PART_OF_DURATION
                    .matcher(value)
                    .results()
                    .mapToDouble(
                            part -> Double.parseDouble(part.group(1)) * requireNonNull(SECONDS_IN.get(part.group(2))))
                    .sum());
        }
        return moment(value).map(then -> (double) (then.toEpochMilli() - now.toEpochMilli()) / 1000);
    }

    private static Optional<Instant> moment(String text) {
        try {
            return text.isEmpty()
                    ? Optional.empty()
                    : Optional.of((text.matches("\\d{4}-.*")
                                    ? DateTimeFormatter.ISO_OFFSET_DATE_TIME
                                    : DateTimeFormatter.RFC_1123_DATE_TIME)
                            .parse(text, Instant::from));
        } catch (DateTimeException unreadable) {
            return Optional.empty();
        }
    }

    /** Pauses the keys of a call's policies, if this answer asks for that. The future never fails. */
    public CompletableFuture<?> obey(Engine engine, CallResult call) {
        List<CompletableFuture<?>> pauses = new ArrayList<>();
        for (PolicyResult charge : call.policyResults) {
            CompiledPolicy policy = charge.permitRequest.policy;
            Duration pause = policy.canBePaused()
                    ? pause(engine.backend().clock().instant(), policy.definition.maxPause())
                    : Duration.ZERO;
            if (!pause.isZero()) {
                pauses.add(engine.pause(policy, charge.permitRequest.caller, pause));
            }
        }
        return Futures.all(pauses);
    }

    /** Gives the true cost to the policies that settle from a header. */
    public CompletableFuture<?> settleCosts(Engine engine, CallResult call) {
        return Settlements.forEachCharge(call, charge -> {
            CompiledPolicy policy = charge.permitRequest.policy;
            CostSource source = policy.definition.settleFrom();
            OptionalLong cost =
                    source != null && source.kind() == CostSource.Kind.RESPONSE_HEADER && charge.awaitsCost()
                            ? TrueCosts.check(policy, header(source.name()), status < 300, engine.warnings())
                            : OptionalLong.empty();
            return cost.isPresent() ? engine.settlements.settleCost(charge, cost.getAsLong()) : completedFuture(true);
        });
    }
}
