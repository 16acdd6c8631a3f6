/** Says when a startup taint has stayed too long. */
package io.gpuinventory.controller.startup;
