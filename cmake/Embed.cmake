# Writes OUTPUT, a source file that defines FUNCTION, which HEADER declares, for the text files below FOLDER.
file(GLOB_RECURSE paths RELATIVE ${FOLDER} ${FOLDER}/*.toml ${FOLDER}/*.json ${FOLDER}/*.txt ${FOLDER}/*.css
     ${FOLDER}/*.js ${FOLDER}/*.jsonl ${FOLDER}/*.cpp ${FOLDER}/*.py)
list(SORT paths)
set(entries "")
foreach(path ${paths})
    file(READ ${FOLDER}/${path} content)
    string(APPEND entries "    {\"${path}\", R\"embedded(${content})embedded\"sv},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"${HEADER}\"

using namespace std::string_view_literals;

static constexpr iosage::EmbeddedFile files[] = {
${entries}};

std::span<const iosage::EmbeddedFile> iosage::${FUNCTION}() {
    return files;
}
")
