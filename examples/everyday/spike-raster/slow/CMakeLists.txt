cmake_minimum_required(VERSION 3.13)
project(lifnet CXX)
set(CMAKE_CXX_STANDARD 17)
add_executable(lifnet src/main.cpp)
