package io.gpuinventory.cli.nativeimage;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import io.gpuinventory.api.arch.DataTable;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Modifier;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Writes the native binary's metadata. All that concerns our own code is derived from its classes, so a new record, flag
 * or kind needs no entry anywhere. What the libraries look up by name is in lookups.txt.
 * Arguments: the folder to write to, and the jars.
 *
 * <p>Classes go into reflect-config.json and jni-config.json, which register single members. An entry in
 * reachability-metadata.json would bring in the types of all its class's methods: AWT by way of JNA, and every builder.
 */
public final class ReachabilityMetadata {
    /** The demo's API server is not in the binary, and this package is not run there by reflection. */
    private static final String OURS = "io[.]gpuinventory[.](?!demo[.](?!DemoCommand)|cli[.]nativeimage).*";

    private static final String CLIENT = "io.fabric8.kubernetes.client.";
    private static final String ZIP = "org.apache.commons.compress.archivers.zip.";
    private static final List<String> RESOURCES =
            List.of("simplelogger.properties", "version.properties", "io/gpuinventory/**/*.txt");

    private final ReflectedTypes types = new ReflectedTypes();
    private final ReflectedTypes forJni = new ReflectedTypes();

    private ReachabilityMetadata() {}

    public static void main(String[] args) throws IOException {
        var metadata = new ReachabilityMetadata();
        metadata.derive(new JarClasses(
                Arrays.stream(args).skip(1).map(Path::of).toList(), List.of("io.gpuinventory.", CLIENT, ZIP)));
        DataTable.rows(ReachabilityMetadata.class, "lookups.txt")
                .forEach(row ->
                        metadata.addLookup(row.get("by"), JarClasses.require(row.get("class")), row.get("members")));
        ObjectWriter json = new ObjectMapper().writerWithDefaultPrettyPrinter();
        json.writeValue(new File(args[0], "reflect-config.json"), entries(metadata.types));
        json.writeValue(new File(args[0], "jni-config.json"), entries(metadata.forJni));
        json.writeValue(
                new File(args[0], "reachability-metadata.json"),
                Map.of(
                        "resources",
                        RESOURCES.stream().map(glob -> Map.of("glob", glob)).toList()));
    }

    private void derive(JarClasses classes) {
        classes.names(OURS).forEach(name -> {
            Class<?> type = JarClasses.require(name);
            if (type.isRecord()
                    || type.isEnum()
                    || Stream.of("picocli/", "com/fasterxml/jackson/annotation/", "io/javaoperatorsdk/")
                            .anyMatch(library -> classes.mentions(name, library))) {
                types.bind(type);
            }
            classes.referencesTo(name, ReflectedTypes.MODEL)
                    .filter(model -> !model.matches(".*(Builder|Fluent)"))
                    .flatMap(model -> JarClasses.find(model).stream())
                    .forEach(types::bind);
        });
        // These are what the client itself reads as JSON, such as a credential plugin's answer.
        classes.names(CLIENT + "(?!(Sundrio)?Config$|utils[.]KubernetesSerialization|.*Builder$).*")
                .filter(name -> classes.mentions(name, "com/fasterxml/jackson/annotation/"))
                .map(JarClasses::require)
                .forEach(types::bind);
        classes.names(ZIP + ".*")
                .filter(name -> classes.mentions(name, "parseFromLocalFileData"))
                .map(JarClasses::require)
                .forEach(types::addConstructors);
    }

    /** @param members their names with commas between, where "new" stands for the constructors */
    private void addLookup(String by, Class<?> type, String members) {
        if (by.equals("json")) {
            types.bind(type);
            return;
        }
        List<Member> found = Stream.<Member[]>of(
                        type.getDeclaredFields(), type.getDeclaredMethods(), type.getDeclaredConstructors())
                .flatMap(Arrays::stream)
                // The JDK's other members differ between the JDK that runs this and the one in the binary.
                .filter(member -> member instanceof Field
                        || Modifier.isPublic(member.getModifiers())
                        || !type.getName().startsWith("java."))
                .filter(member -> (member instanceof Constructor<?> ? "new" : member.getName())
                        .matches(members.replace(',', '|')))
                .toList();
        if (found.isEmpty() && !members.equals("none")) {
            throw new IllegalStateException(type.getName() + " has no member " + members);
        }
        (by.equals("jni") ? forJni : types).add(type, found.stream());
    }

    private static List<Map<String, Object>> entries(ReflectedTypes types) {
        return types.members().entrySet().stream()
                .map(type -> entry(type.getKey(), type.getValue()))
                .toList();
    }

    private static Map<String, Object> entry(Class<?> type, Set<Member> members) {
        List<Member> sorted =
                members.stream().sorted(Comparator.comparing(Member::toString)).toList();
        return Map.of(
                "name",
                type.getTypeName(),
                "allRecordComponents",
                type.isRecord(),
                "fields",
                sorted.stream()
                        .filter(Field.class::isInstance)
                        .map(field -> Map.of("name", field.getName()))
                        .toList(),
                "methods",
                sorted.stream()
                        .filter(Executable.class::isInstance)
                        .map(Executable.class::cast)
                        .map(method -> Map.of(
                                "name",
                                method instanceof Constructor<?> ? "<init>" : method.getName(),
                                "parameterTypes",
                                Arrays.stream(method.getParameterTypes())
                                        .map(Class::getTypeName)
                                        .toList()))
                        .toList());
    }
}
