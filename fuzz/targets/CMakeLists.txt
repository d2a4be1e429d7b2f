spoold_add_subdirectories()
