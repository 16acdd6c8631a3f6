/** What scan Jobs and repair Jobs have in common. */
@NullMarked
package io.gpuinventory.job;

import org.jspecify.annotations.NullMarked;
