package io.gpuinventory.probe.nvidia.child;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuinventory.host.DriverReplies;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.TreeMap;
import java.util.function.Supplier;

/**
 * The child's answers, in a file, since drivers print to stdout. A call's name is written before the call and its
 * reply after, so an unfinished last line names the call that hung or crashed.
 */
final class CallLog implements AutoCloseable {
    private final OutputStream out;

    CallLog(Path file) throws IOException {
        out = Files.newOutputStream(file);
    }

    DriverReplies.Reply record(String call, Supplier<DriverReplies.Reply> action) {
        write(call, "\t");
        DriverReplies.Reply reply = action.get();
        write(Integer.toString(reply.code()), "\t", URLEncoder.encode(reply.value(), UTF_8), "\n");
        return reply;
    }

    @Override
    public void close() throws IOException {
        write("end\t0\t\n");
        out.close();
    }

    /** @param ending how the child ended, for the case that it did not finish */
    static DriverReplies read(String log, String ending) {
        var calls = new TreeMap<String, DriverReplies.Reply>();
        int complete = log.lastIndexOf('\n') + 1;
        log.substring(0, complete)
                .lines()
                .map(line -> line.split("\t", -1))
                .filter(cells -> cells.length == 3)
                .forEach(cells -> calls.put(
                        cells[0],
                        new DriverReplies.Reply(Integer.parseInt(cells[1]), URLDecoder.decode(cells[2], UTF_8))));
        if (calls.remove("end") != null) {
            return new DriverReplies(calls, null);
        }
        String unfinished = log.substring(complete).split("\t")[0];
        return new DriverReplies(calls, unfinished.isEmpty() ? ending : ending + " in " + unfinished);
    }

    private void write(String... parts) {
        try {
            out.write(String.join("", parts).getBytes(UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
