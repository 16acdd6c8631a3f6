package io.gpuinventory.cli;

import com.tngtech.archunit.core.domain.JavaClass;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The Java that programs are written against: the API, and the calls by which one embeds us. */
final class PublicJava {
    /** The entry points, and what their arguments are made of. CONTRIBUTING.md has the same list. */
    static final Set<String> EMBEDDING = Set.of(
            "Main",
            "Probes",
            "Assessment",
            "Labeller",
            "FleetOperator",
            "HostOptions",
            "Machine",
            "HostFiles",
            "RootedFiles",
            "FileTable",
            "FileInfo",
            "UnreadableException",
            "NvidiaDriver",
            "DriverReplies",
            "ChildDriver",
            "Sketch",
            "Catalogue",
            "GpuModel",
            "Capture",
            "CaptureFile",
            "Facts",
            "VendorFacts",
            "VendorProbe",
            "ObservedGpu",
            "Symptom",
            "Policy",
            "WorkloadUser",
            "Publisher$Outlet",
            "Compat",
            "LabelSink",
            "NodeLabels",
            "FeatureFile",
            "MarkPolicy",
            "ScanPolicy");

    private PublicJava() {}

    /** Each public type and member, as reflection spells it. */
    static Stream<String> members(Predicate<JavaClass> types) {
        return ArchitectureTest.CLASSES.stream()
                .filter(types)
                .map(JavaClass::reflect)
                .filter(type -> Modifier.isPublic(type.getModifiers()))
                .flatMap(PublicJava::members)
                .map(member -> member.replaceAll(
                        "\\b(java|io\\.fabric8)(\\.[a-z0-9]+)+\\.|io\\.gpuinventory\\.|public |final ", ""));
    }

    static boolean ofApi(JavaClass type) {
        return type.getPackageName().startsWith("io.gpuinventory.api");
    }

    static boolean ofEmbedding(JavaClass type) {
        String name = type.getName().substring(type.getPackageName().length() + 1);
        return EMBEDDING.contains(name) || EMBEDDING.contains(name.replaceFirst("\\$.*", ""));
    }

    private static Stream<String> members(Class<?> type) {
        Stream<String> calls = Stream.<Executable>concat(
                        Stream.of(type.getConstructors()), Stream.of(type.getDeclaredMethods()))
                .filter(call -> Modifier.isPublic(call.getModifiers()) && !call.isSynthetic())
                .filter(call -> !call.getName().matches("equals|hashCode|toString|values|valueOf"))
                .map(Executable::toGenericString);
        Stream<String> fields = Stream.of(type.getDeclaredFields())
                .filter(field -> Modifier.isPublic(field.getModifiers()))
                .map(Field::toGenericString);
        return Stream.of(Stream.of(type.getName()), calls, fields).flatMap(members -> members);
    }
}
