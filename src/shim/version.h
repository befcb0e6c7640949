#ifndef SHIM_VERSION_H
#define SHIM_VERSION_H

#ifdef __cplusplus
extern "C" {
#endif

/* 324 for Bullet 3.24. */
int get_bullet_version();

#ifdef __cplusplus
}
#endif

#endif
