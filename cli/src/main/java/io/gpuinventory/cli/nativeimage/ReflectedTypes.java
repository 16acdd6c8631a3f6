package io.gpuinventory.cli.nativeimage;

import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The classes and members that Jackson, picocli and fabric8 reach by reflection, found by following fields and annotations. */
final class ReflectedTypes {
    static final String MODEL = "io.fabric8.kubernetes.api.model";

    private static final Pattern FOLLOWED =
            Pattern.compile("io[.](gpuinventory|fabric8[.]kubernetes[.]api[.]model)[.].*");
    private static final Pattern ACCESSOR = Pattern.compile("(get|set|is)[A-Z].*");

    private final SortedMap<Class<?>, Set<Member>> members = new TreeMap<>(Comparator.comparing(Class::getName));
    private final Set<Class<?>> bound = new HashSet<>();

    SortedMap<Class<?>, Set<Member>> members() {
        return members;
    }

    void add(Class<?> type, Stream<? extends Member> some) {
        some.forEach(members.computeIfAbsent(type, absent -> new HashSet<>())::add);
    }

    /** For a class that is only instantiated. */
    void addConstructors(Class<?> type) {
        add(
                type,
                type.isEnum() || Modifier.isAbstract(type.getModifiers())
                        ? Stream.empty()
                        : Arrays.stream(type.getDeclaredConstructors()));
    }

    /** For a class that is read from or written to JSON, or filled from a command line, with all that it is made of. */
    void bind(Class<?> type) {
        if (!bound.add(type)) {
            return;
        }
        List<Field> fields = Arrays.stream(type.getDeclaredFields())
                .filter(field -> field.isEnumConstant() || !Modifier.isStatic(field.getModifiers()))
                .toList();
        List<Method> methods = Arrays.stream(type.getDeclaredMethods())
                .filter(ReflectedTypes::isCalled)
                .toList();
        addConstructors(type);
        add(type, Stream.<Member>concat(fields.stream(), methods.stream()));
        Stream.of(
                        Stream.ofNullable(type.getGenericSuperclass()),
                        Arrays.stream(type.getGenericInterfaces()),
                        fields.stream().map(Field::getGenericType))
                .<Type>flatMap(types -> types)
                .forEach(this::follow);
        Stream.<List<? extends AnnotatedElement>>of(List.of(type), fields, methods)
                .flatMap(List::stream)
                .flatMap(element -> Arrays.stream(element.getAnnotations()))
                .forEach(this::addClassesNamedIn);
        // The client finds a kind's list by its name.
        JarClasses.find(type.getName() + "List")
                .filter(list -> type.getName().startsWith(MODEL))
                .ifPresent(this::bind);
    }

    private void follow(Type type) {
        if (type instanceof ParameterizedType generic) {
            follow(generic.getRawType());
            Arrays.stream(generic.getActualTypeArguments()).forEach(this::follow);
        } else if (type instanceof Class<?> plain
                && FOLLOWED.matcher(plain.getName()).matches()) {
            bind(plain);
        }
    }

    /** Serializers and converters are named in annotations, and instantiated from there. */
    private void addClassesNamedIn(Annotation annotation) {
        if (!isOfALibrary(annotation)) {
            return;
        }
        for (Method attribute : annotation.annotationType().getDeclaredMethods()) {
            try {
                Object value = attribute.invoke(annotation);
                if (!Objects.deepEquals(value, attribute.getDefaultValue())) {
                    (value instanceof Object[] values ? Arrays.stream(values) : Stream.of(value))
                            .filter(Class.class::isInstance)
                            .forEach(named -> addConstructors((Class<?>) named));
                }
            } catch (ReflectiveOperationException e) {
                throw new IllegalStateException("cannot read " + annotation, e);
            }
        }
    }

    /** Every other method is left out, or each model's builders would be in the binary too. */
    private static boolean isCalled(Method method) {
        Class<?> owner = method.getDeclaringClass();
        return !method.isSynthetic()
                && (ACCESSOR.matcher(method.getName()).matches()
                        || Arrays.stream(method.getAnnotations()).anyMatch(ReflectedTypes::isOfALibrary)
                        || (owner.isEnum() && method.getName().equals("values"))
                        || (owner.isRecord()
                                && Arrays.stream(owner.getRecordComponents())
                                        .anyMatch(component ->
                                                component.getAccessor().equals(method))));
    }

    private static boolean isOfALibrary(Annotation annotation) {
        return annotation.annotationType().getName().matches("(com[.]fasterxml|picocli)[.].*");
    }
}
