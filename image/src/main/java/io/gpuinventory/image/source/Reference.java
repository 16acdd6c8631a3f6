package io.gpuinventory.image.source;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The name of an image in a registry, by Docker's rules.
 *
 * @param registry a host, with its port if it has one
 */
public record Reference(
        String registry,
        String repository,
        @Nullable String tag,
        @Nullable String digest) {
    public static final String DOCKER_HUB = "docker.io";

    private static final String HOST = "(?:[a-z0-9](?:[a-z0-9.-]*[a-z0-9])?|\\[[0-9a-f:]+\\])(?::[0-9]{1,5})?";
    private static final Pattern NAME = Pattern.compile(
            "([a-z0-9][a-z0-9._/-]*)(?::(\\w[\\w.-]{0,127}))?(?:@(sha256:[0-9a-f]{64}|sha512:[0-9a-f]{128}))?",
            Pattern.CASE_INSENSITIVE);
    private static final int LONGEST = 512;

    /** Only a tag's letter case matters. */
    public static Optional<Reference> parse(String text) {
        String name = text.strip().replaceFirst("^docker://", "");
        String first = name.substring(0, Math.max(0, name.indexOf('/')));
        boolean hasRegistry = first.contains(".") || first.contains(":") || first.equalsIgnoreCase("localhost");
        Matcher parts = NAME.matcher(hasRegistry ? name.substring(first.length() + 1) : name);
        Optional<String> registry = hasRegistry ? host(first) : Optional.of(DOCKER_HUB);
        if (name.length() > LONGEST || !parts.matches() || registry.isEmpty()) {
            return Optional.empty();
        }
        String repository = parts.group(1).toLowerCase(Locale.ROOT);
        if (!Arrays.stream(repository.split("/", -1))
                .allMatch(part -> part.matches("[a-z0-9]([a-z0-9._-]*[a-z0-9])?"))) {
            return Optional.empty();
        }
        return Optional.of(new Reference(
                registry.get(),
                registry.get().equals(DOCKER_HUB) && !repository.contains("/") ? "library/" + repository : repository,
                parts.group(2) == null && parts.group(3) == null ? "latest" : parts.group(2),
                parts.group(3) == null ? null : parts.group(3).toLowerCase(Locale.ROOT)));
    }

    /** The one spelling of a registry, from a name or from a URL as Docker's configuration has them. */
    public static Optional<String> host(String text) {
        return Optional.of(text.strip()
                        .toLowerCase(Locale.ROOT)
                        .replaceFirst("^https?://", "")
                        .replaceFirst("/.*", ""))
                .filter(host -> host.length() <= 255 && host.matches(HOST))
                .map(host -> host.matches("(index|registry-1)[.]docker[.]io") ? DOCKER_HUB : host);
    }

    /** How pods may name the same image. */
    public List<String> spellings(@Nullable String resolved) {
        List<String> names = new ArrayList<>(List.of(registry + "/" + repository));
        if (registry.equals(DOCKER_HUB)) {
            String bare = repository.replaceFirst("^library/", "");
            names.addAll(List.of(repository, bare, registry + "/" + bare));
        }
        String pinned = digest != null ? digest : resolved;
        List<String> endings = new ArrayList<>();
        if (digest == null) {
            endings.addAll("latest".equals(tag) ? List.of(":latest", "") : List.of(":" + tag));
        }
        if (pinned != null) {
            endings.addAll(tag == null ? List.of("@" + pinned) : List.of("@" + pinned, ":" + tag + "@" + pinned));
        }
        return names.stream()
                .distinct()
                .flatMap(name -> endings.stream().map(name::concat))
                .toList();
    }

    @Override
    public String toString() {
        return registry + "/" + repository + (tag == null ? "" : ":" + tag) + (digest == null ? "" : "@" + digest);
    }
}
