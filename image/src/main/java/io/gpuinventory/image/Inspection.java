package io.gpuinventory.image;

import io.gpuinventory.image.code.FileCode;
import io.gpuinventory.image.verdict.ImageCode;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What was found in an image, an archive or a path.
 *
 * @param digest null for a path
 * @param files those with GPU code, and those that could not be read, by path
 */
public record Inspection(@Nullable String digest, Map<String, FileCode> files, ImageCode code) {}
