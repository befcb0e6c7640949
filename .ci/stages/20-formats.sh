# Loads public model files and glTF physics samples.

stage make run WITH_HDF5=1 FILE="tools/check_meshes.lua ../shared/meshes"
stage make run WITH_HDF5=1 FILE="tools/check_scenes.lua ../shared/meshes/gltf-physics"
