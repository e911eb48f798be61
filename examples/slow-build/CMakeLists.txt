# The project that docs/slow-build.md makes faster.
cmake_minimum_required(VERSION 3.16)
project(shop CXX)
add_executable(shop main.cpp order.cpp price.cpp search.cpp)
