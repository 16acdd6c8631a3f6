package io.gpuinventory.e2e;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;

/**
 * Ports on loopback for servers that start later. They lie below those that the kernel gives to connections, and each
 * test process has a block of its own, so that nothing takes one meanwhile.
 */
final class Ports {
    private static final int FIRST = 11_000;
    private static final int END = 30_000;
    private static final int BLOCK_SIZE = 1_000;

    /** The block's first port stays bound, which tells other processes that the block is taken. */
    private static ServerSocket block;

    private static int last;

    private Ports() {}

    /** Never the same one twice. */
    static synchronized int free() throws IOException {
        if (block == null) {
            block = bindFirst(FIRST, END, BLOCK_SIZE);
            last = block.getLocalPort();
        }
        try (ServerSocket socket = bindFirst(last + 1, block.getLocalPort() + BLOCK_SIZE, 1)) {
            last = socket.getLocalPort();
            return last;
        }
    }

    private static ServerSocket bindFirst(int from, int end, int step) throws IOException {
        for (int port = from; port < end; port += step) {
            try {
                return new ServerSocket(port, 1, InetAddress.getLoopbackAddress());
            } catch (BindException e) {
                // The next one may be free.
            }
        }
        throw new BindException("no port is free from " + from + " to " + end);
    }
}
