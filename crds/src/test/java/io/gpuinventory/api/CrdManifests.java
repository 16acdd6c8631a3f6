package io.gpuinventory.api;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.crdv2.generator.CRDGenerator;
import io.fabric8.crdv2.generator.CRDPostProcessor;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceColumnDefinition;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.apiextensions.v1.JSONSchemaProps;
import io.gpuinventory.api.fleet.GpuProfile;
import java.io.IOException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Generates the CRDs from the Java types, and mends what the generator cannot be told. */
final class CrdManifests {

    private CrdManifests() {}

    static String generate(Class<? extends HasMetadata> kind, Path scratch) throws IOException {
        new CRDGenerator()
                .customResourceClasses(List.of(kind))
                .inOutputDir(scratch.toFile())
                .withMinQuotes(true)
                .withPostProcessor(new CRDPostProcessor() {
                    @Override
                    public HasMetadata process(HasMetadata crd, String crdSpecVersion) {
                        finish((CustomResourceDefinition) crd, kind);
                        return crd;
                    }
                })
                .generate();
        String generated = Files.readString(scratch.resolve(HasMetadata.getFullResourceName(kind) + "-v1.yml"));
        return "# Generated from the Java types by: mvn test -pl crds -Dgenerate\n"
                + generated.replaceFirst("^#.*\n", "");
    }

    private static void finish(CustomResourceDefinition crd, Class<?> kind) {
        var version = crd.getSpec().getVersions().get(0);
        // The generator sorts columns by path.
        List<String> order = Arrays.stream(kind.getAnnotationsByType(AdditionalPrinterColumn.class))
                .map(AdditionalPrinterColumn::name)
                .toList();
        var columns = new ArrayList<>(version.getAdditionalPrinterColumns());
        columns.sort(Comparator.comparingInt(column -> order.indexOf(column.getName())));
        columns.add(new CustomResourceColumnDefinition(null, null, ".metadata.creationTimestamp", "Age", null, "date"));
        version.setAdditionalPrinterColumns(columns);

        JSONSchemaProps root = version.getSchema().getOpenAPIV3Schema();
        root.setDescription(kind.getAnnotation(JsonClassDescription.class).value());
        Optional.ofNullable(root.getProperties().get("spec"))
                .ifPresent(spec -> spec.setDescription("What this " + kind.getSimpleName() + " is about."));
        var types = ((ParameterizedType) kind.getGenericSuperclass()).getActualTypeArguments();
        markInts(root.getProperties().get("spec"), types[0]);
        markInts(root.getProperties().get("status"), types[1]);
        if (kind == GpuProfile.class) {
            root.getProperties().get("spec").getProperties().values().forEach(CrdManifests::bound);
        }
        JSONSchemaProps status = root.getProperties().get("status");
        status.setDescription("What was observed.");
        Optional.ofNullable(status.getProperties().get("conditions")).ifPresent(conditions -> {
            conditions.setXKubernetesListType("map");
            conditions.setXKubernetesListMapKeys(List.of("type"));
        });
    }

    /** A number that the API server takes and Java's int cannot hold would stop every watch of the kind. */
    private static void markInts(JSONSchemaProps schema, Type type) {
        if (type == int.class || type == Integer.class) {
            schema.setMinimum(0.0);
            schema.setMaximum((double) Integer.MAX_VALUE);
        } else if (type instanceof ParameterizedType list && list.getRawType() == List.class) {
            markInts(schema.getItems().getSchema(), list.getActualTypeArguments()[0]);
        } else if (type instanceof Class<?> record && record.isRecord()) {
            Arrays.stream(record.getRecordComponents())
                    .forEach(field -> markInts(schema.getProperties().get(field.getName()), field.getGenericType()));
        }
    }

    /** Moves a list's rule to its entries, so that an error names the entry. CEL's cost limit needs the bounds. */
    private static void bound(JSONSchemaProps field) {
        // The generator sees a record component's rule twice.
        field.setXKubernetesValidations(
                field.getXKubernetesValidations().stream().distinct().toList());
        if ("array".equals(field.getType())) {
            field.setMaxItems(64L);
            field.getItems().getSchema().setXKubernetesValidations(field.getXKubernetesValidations());
            field.setXKubernetesValidations(null);
            bound(field.getItems().getSchema());
        } else if ("object".equals(field.getType())) {
            field.getProperties().values().forEach(CrdManifests::bound);
        } else if ("string".equals(field.getType())) {
            field.setMaxLength(512L);
        }
    }
}
