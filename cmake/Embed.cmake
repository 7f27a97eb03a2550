# Writes OUTPUT, a source file that defines embedded_files() for every file below FOLDER.
file(GLOB_RECURSE paths RELATIVE ${FOLDER} ${FOLDER}/*.toml ${FOLDER}/*.json ${FOLDER}/*.txt)
list(SORT paths)
set(entries "")
foreach(path ${paths})
    file(READ ${FOLDER}/${path} content)
    string(APPEND entries "    {\"${path}\", R\"embedded(${content})embedded\"sv},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"base/embedded.h\"

using namespace std::string_view_literals;

static constexpr iosage::EmbeddedFile files[] = {
${entries}};

std::span<const iosage::EmbeddedFile> iosage::embedded_files() {
    return files;
}
")
