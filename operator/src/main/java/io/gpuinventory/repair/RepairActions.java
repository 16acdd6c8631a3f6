package io.gpuinventory.repair;

import io.gpuinventory.api.repair.RepairStatus;
import java.util.List;

/** What a repair can do. Each is one write, or for evictions one for each pod, and may be repeated without harm. */
public interface RepairActions {
    void store(RepairStatus status);

    void deleteRepair();

    /** Cordons the node and says so in its annotation, unless the Node has changed since it was read. */
    void cordon(String whose);

    /** Takes the annotation off, unless the Node has changed since it was read. */
    void release(boolean uncordon);

    void setConditions(List<RepairConditions.ConditionChange> changes);

    void evict(List<RepairPod> pods);

    void start(RepairJob job);

    void deleteJob(String name);
}
