package io.gpuinventory.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.time.Ticker;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StatusServerTest {
    @ParameterizedTest
    @ValueSource(strings = {"", "G", "POST /healthz HTTP/1.1\r\nContent-Length: 9\r\n\r\n"})
    void clientsThatStallDoNotHoldUpTheHealthCheck(String sent) throws Exception {
        List<Socket> stalled = new ArrayList<>();
        try (var server = new StatusServer(0, new WriteCounter(Ticker.SYSTEM))) {
            for (int i = 0; i < 2 * HttpExchangePool.MAX_AT_ONCE; i++) {
                stalled.add(new Socket(InetAddress.getLoopbackAddress(), server.port()));
                stalled.get(i).getOutputStream().write(sent.getBytes(UTF_8));
            }
            // Less than an exchange may take, so that it is not their deadline that lets this one through.
            var request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + server.port() + "/healthz"))
                    .timeout(Duration.ofSeconds(8));

            assertThat(HttpClient.newHttpClient()
                            .send(request.build(), HttpResponse.BodyHandlers.ofString())
                            .body())
                    .isEqualTo("ok\n");
        } finally {
            for (Socket socket : stalled) {
                socket.close();
            }
        }
    }
}
