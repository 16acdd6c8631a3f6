package io.gpuinventory.ledger;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.gpuinventory.api.Condition;
import io.gpuinventory.api.fleet.FleetStatus;
import io.gpuinventory.api.fleet.GpuPool;
import io.gpuinventory.api.fleet.PoolSpec;
import io.gpuinventory.api.fleet.ProfileStatus;
import io.gpuinventory.api.inventory.NodeState;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.fleet.Fleet;
import io.gpuinventory.fleet.SteeringProfiles;
import io.gpuinventory.hint.Hints;
import io.gpuinventory.marks.DeviceTaints;
import io.gpuinventory.marks.MarkPolicy;
import io.gpuinventory.marks.NodeMarks;
import io.gpuinventory.marks.Taints;
import io.gpuinventory.pool.Pools;
import io.gpuinventory.profile.DeviceRule;
import io.gpuinventory.profile.FleetDevices;
import io.gpuinventory.profile.Profile;
import io.gpuinventory.profile.ProfileInput;
import io.gpuinventory.profile.ProfileMatches;
import io.gpuinventory.profile.ProfileSummary;
import io.gpuinventory.supply.Cohort;
import io.gpuinventory.supply.DraIndex;
import io.gpuinventory.supply.Supply;
import io.gpuinventory.view.ClaimView;
import io.gpuinventory.view.GpuNode;
import io.gpuinventory.view.InventoryView;
import io.gpuinventory.view.NodeShape;
import io.gpuinventory.view.NodeView;
import io.gpuinventory.view.PodView;
import io.gpuinventory.view.SliceView;
import io.gpuinventory.view.TaintRule;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The cluster as the operator knows it. Views come in one at a time; {@link #settle} works out only the nodes that they
 * concern, and says which objects that touches. What is wanted of each object is as of the last settling.
 */
public final class Ledger {

    /** One node name: what has come in, and what it adds to the totals now. */
    private static final class NodeEntry {
        @Nullable
        NodeView node;

        @Nullable
        InventoryView inventory;

        final Map<String, PodView> pods = new HashMap<>(0);
        Cohort.@Nullable CohortNode member;
        Fleet.@Nullable NodeContribution share;

        @Nullable
        NodeMarks marks;
    }

    private final Taints taints;
    private final Map<String, NodeEntry> entries = new HashMap<>();
    private final Map<String, Profile> profiles = new HashMap<>();

    private final ProfilePodCounts podCounts = new ProfilePodCounts();
    private final DraIndex dra = new DraIndex();
    private final RuleRegister rules = new RuleRegister();
    private final FleetDeviceRegister fleetDevices = new FleetDeviceRegister();
    private final SteeringProfiles steering = new SteeringProfiles();
    private final Cohorts cohorts = new Cohorts();
    private final Fleet fleet = new Fleet();

    private final PoolRegister pools = new PoolRegister();
    private final SortedMap<String, String> unjudged = new TreeMap<>();
    private final NodeTimers timers = new NodeTimers();

    private Set<String> changedNodes = new HashSet<>();
    private Map<String, Profile> settledProfiles = Map.of();

    private Hints hints = new Hints(false, false);
    private LedgerChanges touched = new LedgerChanges();

    private boolean profilesChanged;
    private boolean steeringChanged;
    private int labellerPods;

    public Ledger(MarkPolicy policy) {
        taints = new Taints(policy);
        touched.fleet = true;
    }

    public synchronized void node(String name, @Nullable NodeView node) {
        changed(name).node = node;
    }

    public synchronized void inventory(String name, @Nullable InventoryView inventory) {
        changed(name).inventory = inventory;
    }

    public synchronized void pod(String key, @Nullable PodView pod) {
        labellerPods += labellers(pod) - labellers(podCounts.pod(key));
        Optional.ofNullable(podCounts.pod(key))
                .ifPresent(before -> changed(before.nodeName()).pods.remove(key));
        if (pod != null) {
            changed(pod.nodeName()).pods.put(key, pod);
        }
        touchKnown(podCounts.pod(key, pod));
    }

    /** Before any slice comes in. */
    public synchronized void kubernetes(int minorVersion) {
        dra.kubernetes(minorVersion);
    }

    public synchronized void slice(String name, @Nullable SliceView slice) {
        dra.slice(name, slice).forEach(this::changed);
    }

    public synchronized void claim(String key, @Nullable ClaimView claim) {
        dra.claim(key, claim).forEach(this::changed);
        podCounts.nodesOf(key).forEach(this::changed);
        touchKnown(podCounts.claim(key, claim));
    }

    public synchronized void storedRule(String name, @Nullable TaintRule rule) {
        dra.rule(name, rule).forEach(this::changed);
        rules.stored(name, rule).forEach(this::changed);
    }

    /** For when a profile's DeviceClass has changed, or has gone. */
    public synchronized void storedClass(String profile) {
        touchKnown(Set.of(profile));
    }

    /** For when the cluster has begun to serve a part of DRA. */
    public synchronized void touchDraObjects() {
        touched.profiles.addAll(profiles.keySet());
        rules.touchAll();
    }

    public synchronized void profile(String name, ProfileInput input) {
        Profile known = profiles.get(name);
        if (known == null || !known.input().equals(input)) {
            profiles.put(name, new Profile(name, input));
            profilesChanged = true;
        }
        touched.profiles.add(name);
    }

    /** For choosing among the profiles that would steer one image. */
    public synchronized void profileStanding(String name, SteeringProfiles.Standing standing) {
        steeringChanged |= steering.standing(name, standing);
    }

    public synchronized void profileDeleted(String name) {
        steering.forget(name);

        profilesChanged |= profiles.remove(name) != null;
        touched.profiles.add(name);
    }

    /** A GpuPool as it is stored, whose name is not to change. Its spec is null if it has none, or is gone. */
    public synchronized void storedPool(String name, @Nullable PoolSpec spec) {
        pools.stored(name, spec);
        touched.pools.add(name);
    }

    public synchronized void hints(Hints newHints) {
        if (!hints.equals(newHints)) {
            hints = newHints;
            touched.pools.addAll(pools.names());
            touched.profiles.addAll(profiles.keySet());
        }
    }

    public synchronized LedgerChanges settle(Instant now) {
        if (profilesChanged) {
            profilesChanged = false;
            settledProfiles = Map.copyOf(profiles);
            cohorts.judgeBy(settledProfiles.values());
            steeringChanged = true;
            changedNodes.addAll(entries.keySet());
        }
        if (steeringChanged) {
            steeringChanged = false;
            touchKnown(steering.settle(settledProfiles.values()));
            touched.fleet |= fleet.steer(steering.images());
        }
        changedNodes.addAll(timers.due(now));
        // A new set, since an emptied one would keep the size of the largest burst, and be as slow to go through.
        Set<String> names = changedNodes;
        changedNodes = new HashSet<>();
        for (String name : names) {
            NodeEntry entry = requireNonNull(entries.get(name));
            try {
                unjudged.remove(name);
                settle(name, entry, now);
            } catch (RuntimeException e) {
                entry.marks = null;
                unjudged.put(
                        name,
                        e
                                + Stream.of(e.getStackTrace())
                                        .limit(1)
                                        .map(frame -> " at " + frame)
                                        .collect(joining()));
            }
        }
        touched.judgedNodes.addAll(names);
        touched.pools.addAll(pools.settle(cohorts.pools()));
        touched.rules.addAll(rules.settle());
        if (fleetDevices.settle()) {
            touchKnown(profiles.keySet());
        }
        LedgerChanges result = touched;
        touched = new LedgerChanges();
        return result;
    }

    /** Empty for a Node that is as wanted or gone. Also for one that has changed since the last settling, which then says what it needs. */
    public synchronized Optional<NodeMarks> marks(NodeView node) {
        return Optional.ofNullable(entries.get(node.name()))
                .filter(entry -> node.equals(entry.node) && !changedNodes.contains(node.name()))
                .map(entry -> entry.marks);
    }

    /** Empty for a name that no pool is to have. */
    public synchronized Optional<GpuPool> pool(String name, Condition.Stamp stamp) {
        return pools.named(name).map(spec -> {
            var pool = new GpuPool();
            pool.setSpec(spec);
            pool.setStatus(Pools.status(spec, cohorts.of(spec), hints, stamp));
            return pool;
        });
    }

    /** Empty for a profile that is gone, or whose present spec has not been settled. */
    public synchronized Optional<ProfileStatus> profileStatus(String name, ProfileInput input, Condition.Stamp stamp) {
        return settled(name, input).map(profile -> {
            var summary = new ProfileSummary(profile, hints, fleetDevices.current());
            cohorts.all()
                    .forEach(cohort -> summary.add(
                            cohort, cohorts.verdicts(cohort.traits().shape()).of(profile)));
            return steering.withCondition(name, summary.status(podCounts.of(name), stamp), stamp);
        });
    }

    /** The CEL of a profile's DeviceClass. Empty as for its status, and for a spec that cannot be read. */
    public synchronized Optional<String> deviceSelector(String name, ProfileInput input) {
        return settled(name, input)
                .flatMap(profile -> profile.deviceRule(fleetDevices.current()))
                .map(DeviceRule::expression);
    }

    /** Empty for a name that no rule is to have. */
    public synchronized Optional<TaintRule> rule(String name) {
        return rules.wanted(name);
    }

    /** Whether a stored rule has been judged since it, or its node, last changed. */
    public synchronized boolean judged(String ruleName) {
        return rules.nodeOf(ruleName)
                .filter(node -> !changedNodes.contains(node) && !unjudged.containsKey(node))
                .isPresent();
    }

    /** The node with all that has come in of it. Empty for one that is gone, or that could not be judged. */
    public synchronized Optional<GpuNode> gpuNode(String name) {
        return Optional.ofNullable(entries.get(name))
                .filter(entry -> !unjudged.containsKey(name))
                .flatMap(entry -> Optional.ofNullable(entry.node)
                        .map(view ->
                                new GpuNode(view, entry.inventory, List.copyOf(entry.pods.values()), dra.of(name))));
    }

    /** By namespace/name. */
    public synchronized Map<String, PodView> podsOn(String node) {
        return Optional.ofNullable(entries.get(node))
                .map(entry -> Map.copyOf(entry.pods))
                .orElse(Map.of());
    }

    public synchronized @Nullable ClaimView claimNamed(String key) {
        return podCounts.claim(key);
    }

    /** The nodes whose judging threw, each with the exception. They keep what they last added to the totals. */
    public synchronized SortedMap<String, String> unjudged() {
        return new TreeMap<>(unjudged);
    }

    public synchronized FleetStatus fleet(Condition.Stamp stamp) {
        return fleet.status(stamp);
    }

    /** How many nodes have each shape. */
    public synchronized Map<NodeShape, Integer> shapes() {
        return cohorts.shapes();
    }

    public synchronized int gpuNodeCount() {
        return fleet.nodeCount();
    }

    /** False where the labellers run outside the cluster, or not at all. */
    public synchronized boolean hasLabellerPods() {
        return labellerPods > 0;
    }

    private static int labellers(@Nullable PodView pod) {
        return pod != null && pod.labellerReady() != null ? 1 : 0;
    }

    private NodeEntry changed(String name) {
        changedNodes.add(name);
        return entries.computeIfAbsent(name, absent -> new NodeEntry());
    }

    private Optional<Profile> settled(String name, ProfileInput input) {
        return Optional.ofNullable(settledProfiles.get(name))
                .filter(profile ->
                        profile.equals(profiles.get(name)) && profile.input().equals(input));
    }

    private void touchKnown(Set<String> profileNames) {
        profileNames.stream().filter(profiles::containsKey).forEach(touched.profiles::add);
    }

    private void settle(String name, NodeEntry entry, Instant now) {
        timers.cancel(name);
        NodeView view = entry.node;
        if (view == null) {
            place(entry, null, null);
            fleetDevices.note(name, List.of());
            rules.want(name, Map.of());

            entry.marks = null;
            if (entry.inventory == null && entry.pods.isEmpty()) {
                entries.remove(name);
            }
            return;
        }
        InventoryView inventory = entry.inventory;
        var node = new GpuNode(view, inventory, entry.pods.values(), dra.of(name));
        Supply supply = Supply.of(node);
        fleetDevices.note(name, FleetDevices.sightings(inventory, supply.dra()));
        rules.want(
                name,
                taints.policy().taintDevices()
                        ? DeviceTaints.wanted(node, supply.dra(), rules.storedOn(name))
                        : Map.of());
        NodeMarks current = NodeMarks.on(view);
        if (inventory == null) {
            place(entry, null, Fleet.NodeContribution.of(node));
            Map<String, String> labels = withLabels(
                    Map.of(),
                    settledProfiles.values().stream()
                            .filter(profile -> view.hasProfile(profile.label()))
                            .map(Profile::name)
                            .toList());
            mark(name, entry, current, new NodeMarks(labels, taints.wanted(node), current.conditions()));
        } else {
            ProfileMatches verdicts = cohorts.verdicts(inventory.shape());
            Set<String> whileBooting = verdicts.kept(view, inventory, true);
            Set<String> kept = whileBooting.isEmpty() || booting(name, inventory, now)
                    ? whileBooting
                    : verdicts.kept(view, inventory, false);
            var member = Cohort.CohortNode.of(node, supply, inventory, Hints.tolerations(view), kept);
            place(entry, member.with(cohorts.shared(member.traits())), Fleet.NodeContribution.of(node));
            mark(
                    name,
                    entry,
                    current,
                    new NodeMarks(
                            withLabels(verdicts.labels(), kept),
                            taints.wanted(node),
                            NodeMarks.conditionsOf(inventory)));
        }
    }

    /** A date far in the future is no boot: a node's clock, or its word, must not keep a label for ever. */
    private boolean booting(String name, InventoryView inventory, Instant now) {
        Instant booted = inventory.booted();
        return booted != null
                && booted.isBefore(now.plus(ProfileMatches.BOOT_TIME))
                && timers.waitUntil(name, booted.plus(ProfileMatches.BOOT_TIME), now);
    }

    private static Map<String, String> withLabels(Map<String, String> labels, Collection<String> profileNames) {
        if (profileNames.isEmpty()) {
            return labels;
        }
        var all = new HashMap<>(labels);
        profileNames.forEach(name -> all.put(LabelKeys.PROFILE_PREFIX + name, "true"));
        return all;
    }

    private void mark(String name, NodeEntry entry, NodeMarks current, NodeMarks wanted) {
        boolean placed = wanted.placesLike(current);
        boolean conditioned = wanted.conditions().equals(current.conditions());
        // Thousands of nodes that are as wanted need no copy of what they have.
        entry.marks = placed && conditioned ? null : wanted;
        if (!placed) {
            boolean urgent = !wanted.taints().equals(current.taints())
                    || current.profileLabels().keySet().stream()
                            .anyMatch(label -> !wanted.profileLabels().containsKey(label)
                                    && settledProfiles.containsKey(label.substring(LabelKeys.PROFILE_PREFIX.length())));
            (urgent ? touched.urgentNodes : touched.nodes).add(name);
        }
        if (!conditioned) {
            touched.conditions.add(name);
        }
    }

    private void place(NodeEntry entry, Cohort.@Nullable CohortNode member, Fleet.@Nullable NodeContribution share) {
        if (!Objects.equals(entry.share, share)) {
            Optional.ofNullable(entry.share).ifPresent(old -> fleet.count(old, -1));
            Optional.ofNullable(share).ifPresent(fresh -> fleet.count(fresh, 1));
            entry.share = share;
            touched.fleet = true;
        }
        Cohort.CohortNode before = entry.member;
        if (Objects.equals(before, member)) {
            return;
        }
        boolean sameCohort = before != null && member != null && before.traits().equals(member.traits());
        for (Cohort.CohortNode either :
                Stream.of(before, member).filter(Objects::nonNull).toList()) {
            Optional.ofNullable(either.traits().pool()).ifPresent(pools::membersChanged);
            touchProfiles(either.traits(), sameCohort);
        }
        cohorts.move(before, member);
        entry.member = member;
    }

    /** A profile counts the nodes that it rejects, but not what is free on them. */
    private void touchProfiles(Cohort.Traits traits, boolean onlySupply) {
        if (touched.profiles.size() >= settledProfiles.size()
                && touched.profiles.containsAll(settledProfiles.keySet())) {
            return;
        }
        ProfileMatches verdicts = cohorts.verdicts(traits.shape());
        for (Profile profile : settledProfiles.values()) {
            if (verdicts.of(profile).rejection().isEmpty()
                    || traits.kept().contains(profile.name())
                    || traits.published().keySet().stream()
                            .anyMatch(deviceType -> profile.deviceRule(fleetDevices.current())
                                    .filter(rule -> rule.selects(deviceType.kind()))
                                    .isPresent())
                    || (!onlySupply && traits.shape().state() != NodeState.NO_GPU)) {
                touched.profiles.add(profile.name());
            }
        }
    }
}
