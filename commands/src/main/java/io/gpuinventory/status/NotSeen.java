package io.gpuinventory.status;

import io.gpuinventory.terminal.Screen;
import java.util.List;

/** Names what a command could not read. */
public final class NotSeen {
    private NotSeen() {}

    public static void print(Screen screen, List<String> unseen) {
        if (!unseen.isEmpty()) {
            screen.heading("Not seen");
            screen.paragraph("You may not read " + String.join("; ", unseen)
                    + ". The ClusterRole gpu-inventory-explain allows it.");
        }
    }
}
