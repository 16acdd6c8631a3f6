/** What all controllers share: the cluster's cache, one work queue, and one way to write. Each package below keeps one kind of object. */
package io.gpuinventory.controller;
