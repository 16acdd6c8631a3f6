package io.gpuinventory.command;

import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.labels.InventoryLabels;
import io.gpuinventory.api.labels.LabelLines;
import io.gpuinventory.facts.Facts;
import io.gpuinventory.terminal.Documents;
import io.gpuinventory.terminal.Screen;
import java.io.PrintWriter;
import java.util.Collection;
import java.util.Map;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** How an inventory is printed. */
final class OutputOption {
    enum Format {
        TABLE,
        JSON,
        YAML,
        LABELS
    }

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "table (default), json, yaml or labels.")
    private Format format = Format.TABLE;

    void print(
            CommandSpec command,
            String nodeName,
            InventoryStatus status,
            Facts facts,
            Collection<Map<String, String>> peerLabels) {
        PrintWriter out = command.commandLine().getOut();
        switch (format) {
            case TABLE -> new InventoryTable(Screen.of(command), status, facts).print(nodeName);
            case JSON -> out.print(Documents.json(GpuInventory.of(nodeName, status)));
            case YAML -> out.print(Documents.yaml(GpuInventory.of(nodeName, status)));
            case LABELS -> LabelLines.of(InventoryLabels.of(status), peerLabels).forEach(out::println);
        }
        out.flush();
    }
}
