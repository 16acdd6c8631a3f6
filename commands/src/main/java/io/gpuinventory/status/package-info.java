/** Takes inventories, pools, profiles and holders, and gives the answers of the status command: as data, and for people. */
package io.gpuinventory.status;
