package io.gpuinventory.admin;

import com.fasterxml.jackson.databind.JsonNode;
import io.gpuinventory.terminal.CommandFailure;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.representer.Representer;

/** Reads YAML or JSON as kubectl does: several documents, Lists, anchors and merge keys. */
final class ManifestFile {
    /** A chart that is rendered with all its CRDs has a few MB. */
    static final int MAX_BYTES = 32 << 20;

    /** Aliases can make a small file stand for a huge one. */
    private static final int MAX_VALUES = 5_000_000;

    private static final int MAX_DEPTH = 100;

    private final String name;
    private final List<Manifest> found = new ArrayList<>();
    private int values;

    private ManifestFile(String name) {
        this.name = name;
    }

    /** @param path "-" for the standard input */
    static List<Manifest> read(String path, InputStream stdin) {
        String name = path.equals("-") ? "the standard input" : path;
        try (InputStream in = path.equals("-") ? stdin : Files.newInputStream(Path.of(path))) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw new CommandFailure(name + " is larger than " + (MAX_BYTES >> 20) + " MiB");
            }
            return new ManifestFile(name).parse(bytes);
        } catch (NoSuchFileException e) {
            throw new CommandFailure("there is no file " + name, e);
        } catch (AccessDeniedException e) {
            throw new CommandFailure("you may not read " + name, e);
        } catch (IOException e) {
            throw new CommandFailure("cannot read " + name + ": " + e.getMessage(), e);
        }
    }

    private List<Manifest> parse(byte[] bytes) {
        var options = new LoaderOptions();
        options.setAllowDuplicateKeys(false);
        options.setCodePointLimit(MAX_BYTES);
        options.setNestingDepthLimit(MAX_DEPTH);
        options.setMaxAliasesForCollections(1000);
        var unused = new DumperOptions();
        int number = 0;
        try {
            for (Object document : new Yaml(new SafeConstructor(options), new Representer(unused), unused, options)
                    .loadAll(new ByteArrayInputStream(bytes))) {
                number++;
                if (document != null) {
                    measure(document, 0);
                    add(Manifest.of(name + ", document " + number, document));
                }
            }
        } catch (MarkedYAMLException e) {
            throw new CommandFailure(name + ", line " + (e.getProblemMark().getLine() + 1) + ": " + e.getProblem(), e);
        } catch (YAMLException | IllegalArgumentException e) {
            throw new CommandFailure(name + " cannot be read as YAML in UTF-8: " + e.getMessage(), e);
        }
        return found;
    }

    private void add(Manifest manifest) {
        // A kind that is mistyped must not pass for one that is skipped.
        if (!manifest.text("/kind").matches("[A-Za-z][A-Za-z0-9-]*")
                || !manifest.text("/apiVersion").matches("(?i)([a-z0-9.-]+/)?[a-z0-9]+")) {
            throw manifest.fault(
                    "it is no Kubernetes object: it needs a kind and an apiVersion, such as Job and batch/v1");
        }
        if (manifest.text("/kind").toLowerCase(Locale.ROOT).endsWith("list")
                && manifest.tree().has("items")) {
            int number = 0;
            for (JsonNode item : manifest.tree().get("items")) {
                add(new Manifest(manifest.origin() + ", item " + ++number, item));
            }
        } else {
            found.add(manifest);
        }
    }

    private void measure(@Nullable Object value, int depth) {
        if (++values > MAX_VALUES || depth > MAX_DEPTH) {
            throw new CommandFailure(name + " stands for more than " + MAX_VALUES + " values, or is more than "
                    + MAX_DEPTH + " levels deep");
        }
        Collection<?> inside =
                value instanceof Map<?, ?> map ? map.values() : value instanceof Collection<?> list ? list : List.of();
        inside.forEach(each -> measure(each, depth + 1));
    }
}
