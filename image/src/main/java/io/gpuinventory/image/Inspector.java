package io.gpuinventory.image;

import static java.util.Objects.requireNonNullElse;

import io.gpuinventory.api.PlainText;
import io.gpuinventory.image.code.FileCode;
import io.gpuinventory.image.code.FileScanner;
import io.gpuinventory.image.layer.Blob;
import io.gpuinventory.image.layer.LayerCache;
import io.gpuinventory.image.layer.LayerScans;
import io.gpuinventory.image.layer.Layers;
import io.gpuinventory.image.limit.ImageFailure;
import io.gpuinventory.image.limit.ScanBudget;
import io.gpuinventory.image.source.Image;
import io.gpuinventory.image.source.ImageArchive;
import io.gpuinventory.image.source.Platform;
import io.gpuinventory.image.source.PullSettings;
import io.gpuinventory.image.source.Reference;
import io.gpuinventory.image.verdict.ImageCode;
import io.gpuinventory.image.verdict.ImageEnvironment;
import io.gpuinventory.image.verdict.LibraryRole;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads what a source was built for.
 *
 * @param platform null for linux/amd64, or whatever an image of one platform is for
 * @param cache null for none
 */
public record Inspector(
        @Nullable Platform platform,
        PullSettings settings,
        @Nullable Path cache,
        Duration time,
        Progress progress) {
    private static final Pattern ON_DISK =
            Pattern.compile("(docker-archive|oci-archive|oci):(.+)", Pattern.CASE_INSENSITIVE | Pattern.DOTALL);
    private static final Pattern LOOKS_LIKE_A_PATH =
            Pattern.compile("[./~].*|[^:@]*[.](so|whl|jar|tar|zip|tgz|tar[.](gz|zst))[.0-9]*");
    private static final Pattern IMAGE_ARCHIVE = Pattern.compile("(?is).*[.](tar|tgz|tar[.](gz|zst))");

    public interface Progress {
        /** In stored bytes, on any thread. */
        void at(long done, long all);
    }

    /** A path that exists is taken for one; "docker://" before a name keeps it from that. */
    public Inspection inspect(String source) {
        String text = source.strip();
        Matcher onDisk = ON_DISK.matcher(text);
        try {
            if (text.equals("-")) {
                return ofStream(System.in);
            }
            if (onDisk.matches()) {
                return ofBundle(onDisk.group(1).toLowerCase(Locale.ROOT).equals("docker-archive"), onDisk.group(2));
            }
            if (!text.isEmpty() && Files.exists(Path.of(text))) {
                Path path = Path.of(text);
                return IMAGE_ARCHIVE.matcher(text).matches() && !Files.isDirectory(path)
                        ? ofArchive(budget -> ImageArchive.at(path, budget), archive -> archive.image(wanted()))
                        : ofPath(path);
            }
        } catch (IOException | InvalidPathException e) {
            throw ImageFailure.unreadable("cannot read " + text + ": "
                    + (e instanceof AccessDeniedException ? "permission denied" : e.getMessage()));
        }
        if (LOOKS_LIKE_A_PATH.matcher(text).matches()) {
            throw new ImageFailure(ImageFailure.FailureReason.NOT_FOUND, "there is no file or folder " + text);
        }
        try {
            return pull(text);
        } catch (ImageFailure e) {
            // A name without a registry is often that of an image which was built here, and never pushed.
            boolean mayBeLocal = Reference.parse(text)
                    .filter(name -> e.kind() == ImageFailure.FailureReason.NOT_FOUND
                            || (name.registry().equals(Reference.DOCKER_HUB) && !text.contains(Reference.DOCKER_HUB)))
                    .isPresent();
            throw mayBeLocal && !text.startsWith("docker://")
                    ? new ImageFailure(
                            e.kind(),
                            PlainText.line(String.valueOf(e.getMessage()), 300)
                                    + ". For an image that is only in your local Docker: docker save " + text
                                    + " | gpu-inventory inspect -")
                    : e;
        }
    }

    /** An image's tar, which may be compressed. */
    public Inspection ofStream(InputStream stream) throws IOException {
        return ofArchive(
                budget -> ImageArchive.copied(Path.of("the standard input"), stream, budget),
                archive -> archive.image(wanted()));
    }

    /** For a name from a pod or a profile, which must never be taken for a path of this machine. */
    public Inspection pull(String name) {
        var budget = new ScanBudget(time);
        return ofImage(Image.pull(reference(name), wanted(), settings, budget), budget);
    }

    /** The digest that a name has in its registry now. */
    public String resolve(String name) {
        return Image.resolve(reference(name), settings, new ScanBudget(time));
    }

    private static Reference reference(String name) {
        return Reference.parse(name)
                .orElseThrow(() -> new ImageFailure(
                        ImageFailure.FailureReason.NOT_FOUND,
                        "'" + name + "' is no name of an image, such as registry.example/team/app:1.0"));
    }

    /** What follows the first colon is a tag, unless the whole is a file. */
    private Inspection ofBundle(boolean docker, String place) throws IOException {
        int colon = Files.exists(Path.of(place)) ? -1 : place.indexOf(':');
        String tag = colon < 0 ? "" : place.substring(colon + 1);
        Path path = Path.of(colon < 0 ? place : place.substring(0, colon));
        return ofArchive(
                budget -> ImageArchive.at(path, budget),
                archive -> docker ? archive.docker(tag) : archive.oci(tag, wanted()));
    }

    private interface ArchiveOpener {
        ImageArchive open(ScanBudget budget) throws IOException;
    }

    private Inspection ofArchive(ArchiveOpener opener, Function<ImageArchive, Image> choice) throws IOException {
        var budget = new ScanBudget(time);
        try (ImageArchive archive = opener.open(budget)) {
            return ofImage(choice.apply(archive), budget);
        }
    }

    private Platform wanted() {
        return requireNonNullElse(platform, Platform.USUAL);
    }

    private Inspection ofImage(Image image, ScanBudget budget) {
        Optional.ofNullable(platform).ifPresent(image::require);
        long all = image.layers().stream().mapToLong(Blob::size).sum();
        var done = new AtomicLong();
        var layers = new Layers(budget, LibraryRole::mattersByName);
        new LayerScans(
                        budget,
                        new LayerCache(cache),
                        LibraryRole::mattersByName,
                        count -> progress.at(done.addAndGet(count), all))
                .of(image.layers())
                .forEach(layers::add);
        return of(image.digest().toString(), layers.files(), ImageEnvironment.of(image.environment()));
    }

    private Inspection ofPath(Path path) throws IOException {
        var budget = new ScanBudget(time);
        var scanner = new FileScanner(budget, LibraryRole::mattersByName);
        var files = new TreeMap<String, FileCode>();
        if (Files.isDirectory(path)) {
            Files.walkFileTree(path.toRealPath(), new Walk(path, scanner, budget, files));
            return of(null, files, ImageEnvironment.NONE);
        }
        try (InputStream in = Files.newInputStream(path)) {
            scanner.scanNamed(path.toString(), in)
                    .orElseThrow(
                            () -> ImageFailure.unreadable(
                                    path
                                            + " is no Linux library, wheel or jar. For an image's tar, put docker-archive: or oci-archive: before it"))
                    .forEach((inside, code) -> files.put(path + inside, code));
        }
        return of(null, files, ImageEnvironment.NONE);
    }

    private static Inspection of(@Nullable String digest, Map<String, FileCode> files, ImageEnvironment environment) {
        var shown = new TreeMap<>(files);
        shown.values().removeIf(code -> code.units().isEmpty() && code.unread() == null);
        return new Inspection(digest, shown, new ImageCode(files, environment));
    }

    /** It follows no link, and opens nothing but plain files. */
    private static final class Walk extends SimpleFileVisitor<Path> {
        private final Path given;
        private final Path real;
        private final FileScanner scanner;
        private final ScanBudget budget;
        private final Map<String, FileCode> files;

        Walk(Path given, FileScanner scanner, ScanBudget budget, Map<String, FileCode> files) throws IOException {
            this.given = given;
            real = given.toRealPath();
            this.scanner = scanner;
            this.budget = budget;
            this.files = files;
        }

        @Override
        public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            budget.files(1);
            budget.expanded(attributes.size());
            if (attributes.isRegularFile()) {
                try (InputStream in = Files.newInputStream(file)) {
                    scanner.scan(name(file), in).forEach((inside, code) -> files.put(name(file) + inside, code));
                } catch (IOException e) {
                    return visitFileFailed(file, e);
                }
            }
            return FileVisitResult.CONTINUE;
        }

        @Override
        public FileVisitResult visitFileFailed(Path file, IOException e) {
            files.put(name(file), FileCode.unread("it cannot be opened"));
            return FileVisitResult.CONTINUE;
        }

        private String name(Path file) {
            return given.resolve(real.relativize(file)).toString();
        }
    }
}
