package io.gpuinventory.host;

/** {@code realPath} is the path on the host with every link resolved; {@code mode} has the permission bits. */
public record FileInfo(String realPath, boolean directory, long uid, long gid, int mode, long modifiedMillis) {
    public String name() {
        return realPath.substring(realPath.lastIndexOf('/') + 1);
    }
}
