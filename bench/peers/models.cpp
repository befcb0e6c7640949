// The peers for model files: `models read PATH` times Assimp with its welding on, and `models build PATH` times stock
// Bullet's quantized tree over the same triangles. Each prints the CPU seconds and the number of triangles.
#include <assimp/Importer.hpp>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <btBulletCollisionCommon.h>

#include <cstdio>
#include <cstring>
#include <ctime>
#include <vector>

static double seconds_since(std::clock_t start) {
    return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

// A quantized tree can number only this many triangles in one part.
static constexpr unsigned PART_TRIANGLES = 1U << (30 - MAX_NUM_PARTS_IN_BITS);

static double time_building(const aiMesh &mesh) {
    std::vector<unsigned> indices;
    for (unsigned i = 0; i < mesh.mNumFaces; i++)
        indices.insert(indices.end(), mesh.mFaces[i].mIndices, mesh.mFaces[i].mIndices + 3);
    btTriangleIndexVertexArray triangles;
    for (unsigned first = 0; first < mesh.mNumFaces; first += PART_TRIANGLES) {
        btIndexedMesh part;
        part.m_numTriangles = static_cast<int>(btMin(PART_TRIANGLES, mesh.mNumFaces - first));
        part.m_triangleIndexBase = reinterpret_cast<const unsigned char *>(&indices[size_t{3} * first]);
        part.m_triangleIndexStride = 3 * sizeof(unsigned);
        part.m_numVertices = static_cast<int>(mesh.mNumVertices);
        part.m_vertexBase = reinterpret_cast<const unsigned char *>(mesh.mVertices);
        part.m_vertexStride = sizeof(aiVector3D);
        triangles.addIndexedMesh(part);
    }
    std::clock_t start = std::clock();
    btBvhTriangleMeshShape shape(&triangles, true);
    return seconds_since(start);
}

int main(int count, char **arguments) {
    if (count != 3) {
        std::fputs("usage: models read|build PATH\n", stderr);
        return 2;
    }
    Assimp::Importer importer;
    std::clock_t start = std::clock();
    const aiScene *scene = importer.ReadFile(arguments[2], aiProcess_JoinIdenticalVertices);
    double seconds = seconds_since(start);
    if (!scene || scene->mNumMeshes != 1) {
        std::fprintf(stderr, "%s: expected one mesh. %s\n", arguments[2], importer.GetErrorString());
        return 1;
    }
    if (std::strcmp(arguments[1], "build") == 0)
        seconds = time_building(*scene->mMeshes[0]);
    std::printf("%g %u\n", seconds, scene->mMeshes[0]->mNumFaces);
}
