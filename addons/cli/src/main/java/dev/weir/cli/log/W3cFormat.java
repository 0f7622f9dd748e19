package dev.weir.cli.log;

import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The W3C's extended format, of IIS and CloudFront. A line {@code #Fields:} names the fields of those after it. */
final class W3cFormat implements LineFormat {
    private static final String FIELDS = "#Fields:";

    private final Fields fields;
    private List<Optional<BiConsumer<Fields, String>>> setters = List.of();

    W3cFormat(Fields fields) {
        this.fields = fields;
    }

    @Override
    public boolean takeDirective(String line) {
        if (line.startsWith(FIELDS)) {
            setters = Stream.of(line.substring(FIELDS.length()).strip().split("\\s+", -1))
                    .map(name -> Optional.ofNullable(FieldNames.setter(name)))
                    .toList();
        }
        return line.startsWith("#");
    }

    @Override
    public @Nullable LoggedRequest read(String line) {
        String[] values = setters.isEmpty() ? new String[0] : line.split(line.contains("\t") ? "\t" : " +", -1);
        if (values.length != setters.size() || setters.isEmpty()) {
            return null;
        }
        fields.clear();
        for (int i = 0; i < values.length; i++) {
            // IIS writes a plus for the space in a list, and CloudFront an escape.
            String value = values[i].replaceAll("(?<=[,;])(?:\\+|%20)", " ");
            setters.get(i).ifPresent(setter -> setter.accept(fields, value));
        }
        return fields.request();
    }
}
