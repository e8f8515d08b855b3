# Adds every .cpp file under the given folders to a target, with the project's compiler settings.
function(lnrsi_sources target)
  foreach(folder IN LISTS ARGN)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    target_sources(${target} PRIVATE ${sources})
    foreach(source IN LISTS sources)
      cmake_path(GET source PARENT_PATH parent)
      cmake_path(NORMAL_PATH parent)
      cmake_path(RELATIVE_PATH parent BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
      string(MAKE_C_IDENTIFIER ${parent} group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endforeach()
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_compile_features(${target} PUBLIC cxx_std_20)
  # Without errno and traps, loops with square roots and selections vectorise.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers
                         -fno-math-errno -fno-trapping-math -fopenmp-simd
                         -fno-semantic-interposition -ftree-vectorize)
  # Products go to OpenBLAS; threads are ours alone.
  target_compile_definitions(${target} PRIVATE EIGEN_USE_BLAS EIGEN_DONT_PARALLELIZE)
endfunction()
