package io.gpuinventory.scan;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.image.source.Reference;
import io.gpuinventory.view.ImageUse;
import io.gpuinventory.view.PodView;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ImageBookTest {
    private static final ScanReport HOPPER = Images.report("sm_90");
    private static final ScanReport DOWN = ScanReport.failed("RegistryUnreachable", "no route");

    private final ImageBook book = new ImageBook(
            new ScanPolicy(Map.of("reg.test", false), new PodTemplateSpec(), 2, true, Duration.ofMinutes(10)));
    private Instant now = Instant.parse("2026-01-01T00:00:00Z");

    @Test
    void aNamespaceWithThousandsOfImagesNeitherStarvesAnotherNorGrowsTheBook() {
        IntStream.range(0, 1000).forEach(index -> pod("greedy/p" + index, "many:" + index));
        createAll();
        assertThat(startScans())
                .as("it never gets the last place, though its scan never ends")
                .containsExactly("reg.test/many:0");

        pod("modest/a", "a:1");
        pod("modest/b", "many:150");
        createAll();

        assertThat(book.all()).hasSize(ImageLimits.PER_NAMESPACE + 1);
        assertThat(book.forPod("reg.test/many:999", now).reason()).isEqualTo("TooManyImages");
        assertThat(startScans()).containsExactly("reg.test/many:150");
        end("many:150", HOPPER);
        assertThat(startScans()).containsExactly("reg.test/a:1");
    }

    @Test
    void namespacesTakeTurnsAndProfilesAreServedInOrder() {
        Stream.of("a", "b", "c")
                .forEach(namespace ->
                        Stream.of("1", "2").forEach(tag -> pod(namespace + "/" + tag, namespace + ":" + tag)));
        for (String profile : List.of("z", "y", "x")) {
            now = now.plusSeconds(1);
            book.forProfile(profile, "1", "reg.test/" + profile + ":1", now);
        }
        createAll();

        List<String> order = new ArrayList<>(startScans());
        for (int ended = 0; ended < order.size(); ended++) {
            end(order.get(ended).replace("reg.test/", ""), HOPPER);
            order.addAll(startScans());
        }

        assertThat(String.join(" ", order).replace("reg.test/", "")).isEqualTo("a:1 b:1 c:1 z:1 a:2 b:2 c:2 y:1 x:1");
    }

    @Test
    void atTheLimitAnUnusedImageGivesWay() {
        IntStream.range(0, ImageLimits.PER_NAMESPACE).forEach(index -> pod("ci/p" + index, "build:" + index));
        createAll();
        book.pod("ci/p7", null);
        pod("ci/next", "build:next");

        createAll();

        assertThat(book.all())
                .map(image -> image.reference().tag())
                .hasSize(ImageLimits.PER_NAMESPACE)
                .contains("next")
                .doesNotContain("7");
    }

    @Test
    void aTagInUseIsResolvedAgainAfterTenMinutesAndItsAnswerOutlivesAFailure() {
        pod("a/tag", "app:1");
        pod("b/pinned", "app@" + Images.DIGEST);
        createAll();
        startScans().forEach(image -> end(image.replace("reg.test/", ""), HOPPER));

        now = now.plusSeconds(599);
        assertThat(startScans()).isEmpty();
        now = now.plusSeconds(2);
        assertThat(startScans()).containsExactly("reg.test/app:1");
        assertThat(book.forPod("reg.test/app:1", now).answer())
                .as("no pod waits for that")
                .isNotNull();
        end("app:1", DOWN);
        assertThat(book.forPod("reg.test/app:1", now).answer().builtFor()).containsExactly("sm_90");
    }

    @Test
    void aFailureLetsPodsGoOnlyUntilTheNextTryIsDue() {
        pod("a/p", "app:1");
        createAll();
        startScans();
        book.takePodsToWake();
        end("app:1", DOWN);

        assertThat(book.takePodsToWake()).containsExactly("a/p");
        assertThat(book.forPod("reg.test/app:1", now).reason()).isEqualTo("RegistryUnreachable");
        assertThat(startScans()).isEmpty();
        now = now.plusSeconds(31);
        assertThat(book.forPod("reg.test/app:1", now).pending()).isTrue();
        assertThat(startScans()).hasSize(1);
    }

    @Test
    void aChangeToAProfileEndsTheWaitAfterAFailure() {
        book.forProfile("p", "1", "reg.test/app:1", now);
        createAll();
        startScans();
        end("app:1", DOWN);
        now = now.plusSeconds(1);
        assertThat(book.forProfile("p", "1", "reg.test/app:1", now).reason()).isEqualTo("RegistryUnreachable");
        assertThat(startScans()).isEmpty();

        assertThat(book.forProfile("p", "2", "reg.test/app:1", now).pending()).isTrue();
        assertThat(startScans()).hasSize(1);
    }

    @Test
    void aPodThatNoNodeCouldRunHasTheTagResolvedOnceMore() {
        pod("a/first", "app:1");
        createAll();
        startScans();
        end("app:1", HOPPER);
        now = now.plusSeconds(60);
        pod("a/second", "app:1");

        assertThat(book.recheckFor("reg.test/app:1", now)).isTrue();
        assertThat(startScans()).hasSize(1);
        end("app:1", ScanReport.UNCHANGED);
        assertThat(book.recheckFor("reg.test/app:1", now)).isFalse();
        assertThat(startScans()).isEmpty();
    }

    @Test
    void imagesThatNothingWaitsForLeaveTheLastPlaceFree() {
        Stream.of("a", "b")
                .forEach(namespace -> book.pod(
                        namespace + "/p",
                        new PodView(
                                "",
                                "",
                                Map.of(),
                                Set.of(),
                                null,
                                List.of(),
                                List.of(new ImageUse("reg.test/" + namespace, Vendor.NVIDIA)),
                                null)));
        createAll();

        assertThat(startScans()).hasSize(1);
    }

    @Test
    void aNameThatIsTooLongOnceItIsSpelledOutIsRefused() {
        pod("a/p", "x".repeat(500));

        assertThat(book.nextToCreate()).isEmpty();
        assertThat(book.forPod("reg.test/" + "x".repeat(500), now).reason()).isEqualTo("InvalidSpec");
    }

    @Test
    void anImageGoesAfterSevenDaysWithoutAUser() {
        pod("a/p", "app:1");
        createAll();
        book.pod("a/p", null);
        StoredImage image = book.all().get(0);
        image = image.with(book.described(image, null, now));

        assertThat(book.isExpired(image, now.plus(Duration.ofDays(6)))).isFalse();
        assertThat(book.isExpired(image, now.plus(Duration.ofDays(8)))).isTrue();
        book.profileAtRest("p", "reg.test/app:1");
        assertThat(book.isExpired(image, now.plus(Duration.ofDays(8)))).isFalse();
    }

    @Test
    void everySpellingOfAnImageHasOneValidNameAndNoOtherImageHasIt() {
        Function<String, String> name =
                text -> StoredImage.nameFor(Reference.parse(text).orElseThrow());

        assertThat(name.apply(" Docker.IO/library/ubuntu:latest ")).isEqualTo(name.apply("ubuntu"));
        assertThat(Stream.of(
                                "a:B",
                                "a:b",
                                "a:_",
                                "a:b.",
                                "x/a:b",
                                "a@" + Images.DIGEST,
                                "a".repeat(35) + ":b",
                                "a".repeat(300))
                        .map(name))
                .doesNotHaveDuplicates()
                .allMatch(each -> each.matches("[a-z0-9][a-z0-9-]{0,61}[a-z0-9]"));
    }

    private void pod(String key, String image) {
        book.pod(
                key,
                new PodView(
                        "",
                        "",
                        Map.of(),
                        Set.of(),
                        null,
                        List.of(),
                        List.of(new ImageUse("reg.test/" + image, Vendor.NVIDIA)),
                        now));
    }

    private void createAll() {
        for (var next = book.nextToCreate(); next.isPresent(); next = book.nextToCreate()) {
            Optional.ofNullable(next.get().displaced()).ifPresent(name -> book.stored(name, null));
            StoredImage image = Images.find(
                    book, next.get().reference().toString(), next.get().requestedBy());
            book.stored(image.name(), image);
        }
    }

    private List<String> startScans() {
        List<String> started = new ArrayList<>();
        for (var next = book.nextToScan(now); next.isPresent(); next = book.nextToScan(now)) {
            String name = next.get();
            StoredImage image = book.all().stream()
                    .filter(each -> each.name().equals(name))
                    .findFirst()
                    .orElseThrow();
            assertThat(book.takeTurn(name, now)).isTrue();
            book.stored(name, image.with(ScanResults.started(image, now)));
            started.add(image.reference().toString());
        }
        return started;
    }

    private void end(String name, ScanReport report) {
        StoredImage image = Images.find(book, "reg.test/" + name, "");
        book.stored(image.name(), image.with(ScanResults.ended(image, report, now)));
    }
}
