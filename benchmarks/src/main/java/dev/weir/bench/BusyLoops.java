package dev.weir.bench;

import dev.weir.testing.Local;
import java.util.List;
import java.util.stream.IntStream;

/** Four processes that want a core each, as the neighbours of a real node do. */
final class BusyLoops implements AutoCloseable {
    private final List<Process> loops = IntStream.range(0, 4)
            .mapToObj(i -> Local.start(
                    new ProcessBuilder("sh", "-c", "while :; do :; done"),
                    Local.folder("busy").resolve("log")))
            .toList();

    @Override
    public void close() {
        loops.forEach(Local::kill);
    }
}
