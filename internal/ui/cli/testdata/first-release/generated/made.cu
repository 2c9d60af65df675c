void drainGenerated() { cudaThreadSynchronize(); }
