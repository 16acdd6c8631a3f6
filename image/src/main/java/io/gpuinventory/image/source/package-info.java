/** Takes a reference or an archive, and gives the verified layers of one platform's image. */
package io.gpuinventory.image.source;
