package io.gpuinventory.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ViewStoreTest {
    private final ViewStore<Node, String> views =
            new ViewStore<>("Node", node -> node.getMetadata().getUid(), (key, view) -> {});

    @BeforeEach
    void list() {
        views.startList();
        views.seen(ResourceReader.ParsedResource.of(node(9, "listed")), true);
        views.endList("10");
    }

    @Test
    void ourOwnWriteStandsUntilTheWatchHasCaughtUp() {
        views.wrote(node(100, "written"));
        views.seen(ResourceReader.ParsedResource.of(node(99, "earlier")), true);
        assertThat(view()).isEqualTo("written");

        views.seen(ResourceReader.ParsedResource.of(node(101, "later")), true);
        assertThat(view()).isEqualTo("later");
    }

    @Test
    void aSlowAnswerToAWriteDoesNotBringBackWhatWasDeletedSince() {
        views.seen(ResourceReader.ParsedResource.of(node(12, "listed")), false);
        views.moveTo("12");
        views.wrote(node(11, "written"));

        assertThat(views.entries()).isEmpty();
    }

    @Test
    void aListDropsWhatItLacksButNotWhatWeWroteMeanwhile() {
        views.startList();
        views.wrote(node(21, "written"));
        views.endList("20");
        assertThat(view()).isEqualTo("written");

        views.startList();
        views.endList("30");
        assertThat(views.entries()).isEmpty();
    }

    @Test
    void anObjectThatCannotBeReadKeepsItsViewAndIsOutdatedUntilItCan() {
        views.seen(new ResourceReader.ParsedResource<Node>("a", "11", null, "it is odd"), true);
        assertThat(view()).isEqualTo("listed");
        assertThat(views.outdated()).containsExactly("a");

        views.seen(ResourceReader.ParsedResource.of(node(12, "later")), true);
        assertThat(views.outdated()).isEmpty();
    }

    private String view() {
        return views.entries().get("a").view();
    }

    private static Node node(int version, String view) {
        return new NodeBuilder()
                .withNewMetadata()
                .withName("a")
                .withUid(view)
                .withResourceVersion(Integer.toString(version))
                .endMetadata()
                .build();
    }
}
