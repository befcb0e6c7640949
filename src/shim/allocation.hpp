// Bullet dereferences the result of its allocator without a check. These functions turn exhaustion into a failure.
#ifndef SHIM_ALLOCATION_HPP
#define SHIM_ALLOCATION_HPP

#include <cstdlib>
#include <memory>
#include <new>
#include <utility>

// Whether `byte_count` bytes can be allocated now. Call it before Bullet allocates up to that much internally.
inline bool can_allocate(size_t byte_count) {
    void *volatile block = std::malloc(byte_count);
    const bool allocated = block != nullptr;
    std::free(block);
    return allocated;
}

// Constructs a `Class` in memory from malloc. Returns nullptr on allocation failure.
template <typename Class, typename... Arguments> Class *create_instance(Arguments &&...arguments) {
    void *memory = std::malloc(sizeof(Class));
    return memory ? ::new (memory) Class(std::forward<Arguments>(arguments)...) : nullptr;
}

// Destroys a result of create_instance through any of its polymorphic base classes.
struct InstanceDeleter {
    template <typename Class> void operator()(Class *instance) const {
        void *memory = dynamic_cast<void *>(instance);
        std::destroy_at(instance);
        std::free(memory);
    }
};

template <typename Class> using Instance = std::unique_ptr<Class, InstanceDeleter>;

#endif
