package io.gpuinventory.cli.nativeimage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipFile;

/** The classes of the jars that go into the binary. */
final class JarClasses {
    /** Each class file as text, in which the names that it refers to can be searched for. */
    private final SortedMap<String, String> files = new TreeMap<>();

    /** @param prefixes of the names of the classes that are wanted */
    JarClasses(List<Path> jars, List<String> prefixes) throws IOException {
        for (Path path : jars) {
            try (var jar = new ZipFile(path.toFile())) {
                for (var entry : Collections.list(jar.entries())) {
                    String name = entry.getName().replace('/', '.').replaceFirst("[.]class$", "");
                    if (entry.getName().endsWith(".class") && prefixes.stream().anyMatch(name::startsWith)) {
                        files.put(name, new String(jar.getInputStream(entry).readAllBytes(), ISO_8859_1));
                    }
                }
            }
        }
    }

    Stream<String> names(String pattern) {
        return files.keySet().stream().filter(name -> name.matches(pattern));
    }

    boolean mentions(String name, String text) {
        return files.getOrDefault(name, "").contains(text);
    }

    /** The classes that this one refers to, of those in a package or below it. */
    Stream<String> referencesTo(String name, String packageName) {
        return Pattern.compile(packageName.replace('.', '/') + "/[a-z0-9/]*[A-Z]\\w*")
                .matcher(files.getOrDefault(name, ""))
                .results()
                .map(found -> found.group().replace('/', '.'));
    }

    static Optional<Class<?>> find(String name) {
        try {
            return Optional.of(Class.forName(name, false, JarClasses.class.getClassLoader()));
        } catch (ClassNotFoundException e) {
            return Optional.empty();
        }
    }

    /** A library's upgrade that renames a class must fail the build, and not a user's command. */
    static Class<?> require(String name) {
        return find(name).orElseThrow(() -> new IllegalStateException("there is no class " + name));
    }
}
