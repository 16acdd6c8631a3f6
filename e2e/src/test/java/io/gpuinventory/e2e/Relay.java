package io.gpuinventory.e2e;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A proxy on loopback in front of the API server, which can stop forwarding without closing anything. */
final class Relay implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final Set<Link> links = ConcurrentHashMap.newKeySet();
    private final ControlPlane cluster;

    Relay(ControlPlane cluster) throws IOException {
        this.cluster = cluster;
        inBackground(this::accept);
    }

    Path kubeconfig(String user) throws IOException {
        String direct = Files.readString(cluster.kubeconfig(user));
        return Files.writeString(
                cluster.kubeconfig(user + "-" + listener.getLocalPort()),
                direct.replace(":" + cluster.credentials.port() + "\"", ":" + listener.getLocalPort() + "\""));
    }

    /** Connections that are open now carry nothing more. New ones work. Returns how many there are. */
    int freeze() {
        List<Link> open = links.stream().filter(link -> !link.frozen).toList();
        open.forEach(link -> link.frozen = true);
        return open.size();
    }

    int openConnections() {
        return links.size();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        links.forEach(Link::close);
    }

    private void accept() {
        while (!listener.isClosed()) {
            try {
                var link = new Link(listener.accept());
                links.add(link);
                link.start();
            } catch (IOException e) {
                // Closed, which the loop sees.
            }
        }
    }

    private static void inBackground(Runnable task) {
        var thread = new Thread(task, "relay");
        thread.setDaemon(true);
        thread.start();
    }

    private final class Link {
        final Socket client;
        final Socket server = new Socket();
        volatile boolean frozen;

        Link(Socket client) {
            this.client = client;
        }

        void start() {
            try {
                server.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), cluster.credentials.port()));
                inBackground(() -> forward(client, server));
                inBackground(() -> forward(server, client));
            } catch (IOException e) {
                close();
            }
        }

        void forward(Socket from, Socket to) {
            byte[] buffer = new byte[16384];
            try {
                to.setTcpNoDelay(true);
                for (int count; (count = from.getInputStream().read(buffer)) > 0; ) {
                    if (!frozen) {
                        to.getOutputStream().write(buffer, 0, count);
                    }
                }
            } catch (IOException e) {
                // The same as an orderly end.
            }
            if (!frozen) {
                close();
            }
        }

        void close() {
            links.remove(this);
            try (client;
                    server) {
                frozen = true;
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
